package io.zonewarden.cli.check;

/** One output format of {@code check}. It writes as findings come, so their number costs no memory. */
interface CheckReport {
    void add(Diagnostic diagnostic);

    void finish(Summary summary);
}
