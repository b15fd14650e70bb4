package io.zonewarden.bench;

import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A webhook under test, and what Linux says of its process.
 *
 * @param validationPath where it validates pods
 * @param metricsPort 0 for a peer
 */
record Contender(String name, long pid, String url, String validationPath, int metricsPort, boolean jvm) {
    private static final double TICKS_PER_SECOND = 100;

    boolean ours() {
        return metricsPort != 0;
    }

    void allowCores(String cores) {
        Subprocess.run(List.of("taskset", "-apc", cores, String.valueOf(pid)), Map.of(), "");
    }

    void signal(String name) {
        Subprocess.run(List.of("kill", "-" + name, String.valueOf(pid)), Map.of(), "")
                .orThrow();
    }

    /** What a JVM's heap holds after a full collection. */
    double liveHeapBytes() {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Subprocess.run(List.of(jcmd, String.valueOf(pid), "GC.class_histogram"), Map.of(), "")
                .orThrow()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    double cpuSeconds() {
        String stat = proc("stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND;
    }

    /** A field of {@code /proc/PID/status}, such as RssAnon, in megabytes of a million bytes. */
    double megabytes(String field) {
        return status(field) * 1024 / 1e6;
    }

    long status(String field) {
        return proc("status")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    private String proc(String file) {
        try {
            return Files.readString(Path.of("/proc", String.valueOf(pid), file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
