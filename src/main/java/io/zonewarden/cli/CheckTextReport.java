package io.zonewarden.cli;

import io.zonewarden.check.Diagnostic;
import io.zonewarden.check.Summary;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.text.Text;
import java.io.PrintWriter;

/** {@code file:line:column: severity: message [rule]}, which editors and CI systems know from compilers. */
record CheckTextReport(PrintWriter out, boolean coloured) implements CheckReport {
    private static final String BOLD = "1";
    private static final String FAINT = "2";
    private static final String RED = "1;31";
    private static final String YELLOW = "1;33";

    @Override
    public void add(Diagnostic diagnostic) {
        Finding finding = diagnostic.finding();
        out.print(styled(BOLD, Text.printable(diagnostic.file()) + ":" + diagnostic.position() + ":")
                + " "
                + styled(finding.isError() ? RED : YELLOW, finding.severity().label() + ":")
                + " " + Text.printable(finding.describe())
                + " " + styled(FAINT, "[" + finding.rule().id() + "]")
                + System.lineSeparator());
    }

    @Override
    public void finish(Summary summary) {
        out.println("Checked " + Text.count(summary.checked(), "document") + " and skipped " + summary.skipped()
                + " in " + Text.count(summary.files(), "file") + ": " + Text.count(summary.errors(), "error") + ", "
                + Text.count(summary.warnings(), "warning") + "."
                + (summary.unread() == 0
                        ? ""
                        : " " + Text.count(summary.unread(), "file") + " could not be read to the end."));
    }

    /** picocli's markup would also act on what a user's file holds. */
    private String styled(String style, String text) {
        return coloured ? "\u001b[" + style + "m" + text + "\u001b[0m" : text;
    }
}
