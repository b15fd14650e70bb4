package io.zonewarden.cli;

final class ExitCode {
    static final int FINE = 0;
    /** Findings of {@code check}, an unhealthy or at-risk Cluster, workers that a drain left behind, or a fault of the install. */
    static final int FINDINGS = 1;
    /** The job could not be done. */
    static final int FAILED = 2;

    private ExitCode() {}
}
