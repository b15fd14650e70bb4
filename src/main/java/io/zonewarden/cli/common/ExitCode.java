package io.zonewarden.cli.common;

public final class ExitCode {
    public static final int FINE = 0;
    /** Findings of {@code check}, an unhealthy or at-risk Cluster, workers that a drain left behind, or a fault of the install. */
    public static final int FINDINGS = 1;
    /** The job could not be done. */
    public static final int FAILED = 2;

    private ExitCode() {}
}
