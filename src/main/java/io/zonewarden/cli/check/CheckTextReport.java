package io.zonewarden.cli.check;

import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Severity;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code file:line:column: severity: message [rule]}, which editors and CI systems know from compilers. */
record CheckTextReport(PrintWriter out, PrintWriter err, boolean coloured) implements CheckReport {
    private static final int MOST_KINDS_SHOWN = 30;
    private static final String BOLD = "1";
    private static final String FAINT = "2";
    private static final String RED = "1;31";
    private static final String YELLOW = "1;33";

    @Override
    public void add(Diagnostic diagnostic) {
        Finding finding = diagnostic.finding();
        out.print(styled(BOLD, Text.printable(diagnostic.file()) + ":" + diagnostic.position() + ":")
                + " "
                + styled(styleOf(finding.severity()), finding.severity().label() + ":")
                + " " + Text.printable(finding.describe())
                + " " + styled(FAINT, "[" + finding.rule().id() + "]")
                + System.lineSeparator());
    }

    @Override
    public void finish(Summary summary) {
        if (summary.skipped() > 0) {
            out.flush();
            err.println("Skipped, as no rule is about them: " + Text.printable(kinds(summary.skippedKinds())) + ".");
            err.flush();
        }
        out.println("Checked " + Text.count(summary.checked(), "document") + " and skipped " + summary.skipped()
                + " in " + Text.count(summary.files(), "file") + ": " + Text.count(summary.errors(), "error") + ", "
                + Text.count(summary.warnings(), "warning")
                + (summary.notices() == 0 ? "" : ", " + Text.count(summary.notices(), "notice")) + "."
                + (summary.unread() == 0
                        ? ""
                        : " " + Text.count(summary.unread(), "file") + " could not be read to the end."));
    }

    /** The most frequent first. */
    private static String kinds(Map<String, Integer> counts) {
        String more = counts.size() > MOST_KINDS_SHOWN
                ? ", and " + Text.count(counts.size() - MOST_KINDS_SHOWN, "more kind") + " that -o json lists"
                : "";
        return counts.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                        .limit(MOST_KINDS_SHOWN)
                        .map(kind -> kind.getValue() + " " + kind.getKey())
                        .collect(Collectors.joining(", "))
                + more;
    }

    private static String styleOf(Severity severity) {
        return switch (severity) {
            case ERROR -> RED;
            case WARNING -> YELLOW;
            case NOTICE -> BOLD;
        };
    }

    /** picocli's markup would also act on what a user's file holds. */
    private String styled(String style, String text) {
        return coloured ? "\u001b[" + style + "m" + text + "\u001b[0m" : text;
    }
}
