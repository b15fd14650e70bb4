package io.zonewarden.cli;

import io.zonewarden.check.Diagnostic;
import io.zonewarden.check.Summary;

/** One output format of {@code check}. It writes as findings come, so their number costs no memory. */
interface CheckReport {
    void add(Diagnostic diagnostic);

    void finish(Summary summary);
}
