package io.zonewarden.cli.check;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.Source;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs the user's own kustomize or helm, for {@code --render}. */
record Renderer(Environment environment, List<String> kustomizeOptions) {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final int LONGEST_ERROR = 500;

    /** The program runs when the input is first read, and its failure is that of the input. */
    Input render(Path folder, String program, String command) {
        String name = "<" + program + " " + command + ">";
        Source source = Source.from(Input.display(folder) + File.separator + name, () -> run(program, command, folder));
        // As a build of its own, its objects belong with each other before any file's.
        Origin origin = new Origin(folder.resolve(program), Optional.of(new Build(folder, "", List.of())), false);
        return new Input(source, List.of(origin), true, false);
    }

    private InputStream run(String program, String command, Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(find(program), command, folder.toString()));
        if (program.equals("kustomize")) {
            arguments.addAll(kustomizeOptions);
        }
        Path output = Files.createTempFile("zonewarden", ".out");
        Path errors = Files.createTempFile("zonewarden", ".err");
        try {
            Process process = new ProcessBuilder(arguments)
                    .redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            process.getOutputStream().close();
            if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly();
                throw new IOException(program + " did not finish within " + Text.duration(TIMEOUT)
                        + "; render it yourself, and pipe that in");
            }
            if (process.exitValue() != 0) {
                String said = Source.of(errors).head().strip().replaceAll("\\s+", " ");
                throw new IOException(program + " failed: " + Text.truncate(said, LONGEST_ERROR));
            }
            return Files.newInputStream(output);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        } finally {
            Files.deleteIfExists(output);
            Files.deleteIfExists(errors);
        }
    }

    private String find(String program) throws IOException {
        return Arrays.stream(environment.text("PATH").orElse("").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> new File(folder, program))
                .filter(file -> file.isFile() && file.canExecute())
                .findFirst()
                .orElseThrow(() -> new IOException(program + " is not on the PATH; install it, or leave out --render"))
                .getAbsolutePath();
    }
}
