package io.zonewarden.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What Linux says that a process has used. */
public record ProcessUsage(long pid) {

    private static final double TICKS_PER_SECOND = 100;

    public static ProcessUsage of(Service service) {
        return new ProcessUsage(service.process().pid());
    }

    /** What a JVM's heap holds after a full collection. */
    public double liveHeapBytes() {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Subprocess.run(List.of(jcmd, String.valueOf(pid), "GC.class_histogram"), Map.of(), "")
                .orThrow()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    public double cpuSeconds() {
        String stat = proc("stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND;
    }

    /** A field of {@code /proc/PID/status}, such as RssAnon, in megabytes of a million bytes. */
    public double megabytes(String field) {
        return status(field) * 1024 / 1e6;
    }

    public long threads() {
        return status("Threads");
    }

    public int openFiles() {
        return Path.of("/proc", String.valueOf(pid), "fd").toFile().list().length;
    }

    private long status(String field) {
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
