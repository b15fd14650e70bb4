import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** The playground's child processes. They come from the state folder's {@code bin}, and log into that folder. */
final class Programs {
    private static final int TIMEOUT_SECONDS = 120;
    private static final int LOG_LINES_SHOWN = 20;

    private final Path state;
    private final Map<String, Process> servers = new LinkedHashMap<>();
    private boolean stopped;

    Programs(Path state) {
        this.state = state;
    }

    void serve(String program, String... arguments) throws IOException {
        serve(program, Map.of(), arguments);
    }

    void serve(String program, Map<String, String> variables, String... arguments) throws IOException {
        ProcessBuilder builder = command(program, arguments)
                .redirectErrorStream(true)
                .redirectOutput(log(program).toFile());
        builder.environment().putAll(variables);
        synchronized (this) {
            servers.put(program, start(builder));
        }
    }

    /** The output of an administrator's kubectl, which must succeed. */
    String kubectl(String... arguments) throws IOException, InterruptedException {
        Path output = state.resolve("kubectl.out");
        Process kubectl = start(command("kubectl", arguments)
                .redirectOutput(output.toFile())
                .redirectError(log("kubectl").toFile()));
        if (kubectl.waitFor() != 0) {
            throw new IOException("kubectl " + arguments[0] + " failed:\n" + endOfLog("kubectl"));
        }
        return Files.readString(output);
    }

    void await(String what, Callable<Boolean> condition) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
        String lastFailure = "";
        while (System.nanoTime() - deadline < 0) {
            requireAlive();
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception notYet) {
                lastFailure = ": " + notYet.getMessage();
            }
            Thread.sleep(250);
        }
        throw new IOException("waited " + TIMEOUT_SECONDS + " seconds for " + what + lastFailure);
    }

    synchronized void requireAlive() throws IOException {
        for (Map.Entry<String, Process> server : servers.entrySet()) {
            if (!server.getValue().isAlive()) {
                throw new IOException(server.getKey() + " ended with code "
                        + server.getValue().exitValue() + ":\n" + endOfLog(server.getKey()));
            }
        }
    }

    Path log(String program) {
        return state.resolve(program + ".log");
    }

    /** Ends every child. Each has a moment to remove its temporary files; no data is worth a longer wait. */
    synchronized void stop() {
        stopped = true;
        List<ProcessHandle> children = ProcessHandle.current().descendants().toList();
        children.forEach(ProcessHandle::destroy);
        awaitEnd(children, 2);
        children.forEach(ProcessHandle::destroyForcibly);
        awaitEnd(children, 10);
    }

    synchronized boolean stopped() {
        return stopped;
    }

    private static void awaitEnd(List<ProcessHandle> processes, int seconds) {
        processes.stream()
                .map(process -> process.onExit().completeOnTimeout(process, seconds, TimeUnit.SECONDS))
                .toList()
                .forEach(end -> end.join());
    }

    private synchronized Process start(ProcessBuilder builder) throws IOException {
        if (stopped) {
            throw new IOException("stopping");
        }
        return builder.start();
    }

    private ProcessBuilder command(String program, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(state.resolve("bin").resolve(program).toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(state.toFile());
        Map<String, String> environment = builder.environment();
        // Nothing here may find the user's own cluster, or go through a proxy.
        environment.keySet().removeIf(name -> name.matches("(?i)(ZONEWARDEN|KUBERNETES|ETCD)_.*|.*_PROXY"));
        environment.put("KUBECONFIG", state.resolve("kubeconfig").toString());
        environment.put("KUBECACHEDIR", state.resolve("cache").toString());
        return builder;
    }

    private String endOfLog(String program) throws IOException {
        List<String> lines = Files.readAllLines(log(program));
        return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }
}
