package io.zonewarden.cli.check;

import io.zonewarden.webhook.clusterspec.findings.Severity;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Counts diagnostics and documents, as it passes the diagnostics on. */
final class Tally {
    private final Consumer<Diagnostic> receiver;
    private final Map<Severity, Long> bySeverity = new HashMap<>();
    private final Map<String, Integer> skippedKinds = new TreeMap<>();
    private int checked;
    private int unread;

    Tally(Consumer<Diagnostic> receiver) {
        this.receiver = receiver;
    }

    void report(Diagnostic diagnostic) {
        bySeverity.merge(diagnostic.finding().severity(), 1L, Long::sum);
        receiver.accept(diagnostic);
    }

    void checked() {
        checked++;
    }

    void skipped(String kind) {
        skippedKinds.merge(kind, 1, Integer::sum);
    }

    void unread() {
        unread++;
    }

    Summary summary(int files) {
        int skipped = skippedKinds.values().stream().mapToInt(Integer::intValue).sum();
        return new Summary(
                files,
                checked,
                skipped,
                unread,
                count(Severity.ERROR),
                count(Severity.WARNING),
                count(Severity.NOTICE),
                skippedKinds);
    }

    private long count(Severity severity) {
        return bySeverity.getOrDefault(severity, 0L);
    }
}
