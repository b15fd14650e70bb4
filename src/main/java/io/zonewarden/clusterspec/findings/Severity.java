package io.zonewarden.clusterspec.findings;

import java.util.Locale;

/** An error denies at admission, and fails {@code check}. */
public enum Severity {
    ERROR,
    WARNING;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
