package io.zonewarden.cli.drill;

import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The command that a user gives as {@code --check}. Its output goes to standard error. */
record UserCheck(String command, Key cluster, String domain) implements Supplier<Optional<String>> {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    /** Why it has failed. */
    @Override
    public Optional<String> get() {
        if (command.isEmpty()) {
            return Optional.empty();
        }
        ProcessBuilder builder =
                new ProcessBuilder("sh", "-c", "exec >&2\n" + command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "DRILL_NAMESPACE",
                        cluster.namespace(),
                        "DRILL_CLUSTER",
                        cluster.name(),
                        "DRILL_DOMAIN",
                        domain));
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                return Optional.of("--check did not end within " + Text.duration(TIMEOUT));
            }
            return process.exitValue() == 0
                    ? Optional.empty()
                    : Optional.of("--check exited with " + process.exitValue());
        } catch (IOException e) {
            return Optional.of("--check could not be run: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of("--check was interrupted");
        }
    }
}
