package io.zonewarden.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A child process that logs to a file, and ends with the test JVM at the latest. */
public final class Subprocess implements AutoCloseable {
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Subprocess::killWithDescendants)));
    }

    private final Process process;
    private final Path log;

    /** How a command ended. */
    public record Result(int exitCode, String out, String err) {
        /** Its output, or an error that shows why it failed. */
        public String orThrow() {
            if (exitCode != 0) {
                throw new AssertionError("exit code " + exitCode + ": " + err + out);
            }
            return out;
        }
    }

    public Subprocess(List<String> command, Map<String, String> environment, Path log) {
        this.log = log;
        this.process = launch(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())),
                environment);
    }

    /** Starts one of the control plane's programs, with a log of its name in this folder. */
    static Subprocess start(String program, List<String> arguments, Map<String, String> environment, Path logs) {
        List<String> command = new ArrayList<>(List.of(Prerequisites.program(program)));
        command.addAll(arguments);
        return new Subprocess(command, environment, logs.resolve(program + ".log"));
    }

    /** Runs a command to its end. */
    public static Result run(List<String> command, Map<String, String> environment, String input) {
        try {
            Path in = Files.writeString(Files.createTempFile("zonewarden", ".in"), input);
            Path out = Files.createTempFile("zonewarden", ".out");
            Path err = Files.createTempFile("zonewarden", ".err");
            try {
                ProcessBuilder builder = new ProcessBuilder(command)
                        .redirectInput(in.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile());
                return new Result(awaitExit(launch(builder, environment)), read(out), read(err));
            } finally {
                for (Path file : List.of(in, out, err)) {
                    Files.delete(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int freePort() {
        return ControlPlaneLauncher.freePort();
    }

    public long pid() {
        return process.pid();
    }

    public String log() {
        return read(log);
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw new IllegalStateException("exited with " + process.exitValue() + ":\n" + log());
        }
    }

    /** Sends SIGTERM, and returns at once. */
    public void terminate() {
        process.destroy();
    }

    public int awaitExit() {
        return awaitExit(process);
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        awaitExit(process.destroyForcibly());
    }

    private static void killWithDescendants(Process process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private static Process launch(ProcessBuilder builder, Map<String, String> environment) {
        // Nothing that a test starts may find the developer's own cluster or settings.
        builder.environment().keySet().removeIf(name -> name.matches("(ZONEWARDEN|KUBERNETES)_.*"));
        builder.environment().put("KUBECONFIG", "/nonexistent");
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            RUNNING.add(process);
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int awaitExit(Process process) {
        try {
            if (!process.waitFor(3, TimeUnit.MINUTES)) {
                process.destroyForcibly();
                throw new AssertionError("did not end: " + process.info());
            }
            RUNNING.remove(process);
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
