package io.zonewarden.webhook.clusterspec.findings;

import java.util.Locale;

/** An error denies at admission, and fails {@code check}. */
public enum Severity {
    ERROR,
    WARNING,
    /** Says what {@code check} could not check. It never fails a run. */
    NOTICE;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
