package io.zonewarden.cli;

final class ExitCode {
    static final int FINE = 0;
    /** Findings of {@code check}, or an unhealthy {@code health}. */
    static final int FINDINGS = 1;
    /** The job could not be done. */
    static final int FAILED = 2;

    private ExitCode() {}
}
