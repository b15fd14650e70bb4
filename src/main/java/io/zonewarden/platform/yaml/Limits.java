package io.zonewarden.platform.yaml;

/** These keep any input within a 256 MB heap, and bound its time. docs/reference.md states them. */
final class Limits {
    static final int SOURCE_MEBIBYTES = 64;
    static final int VALUE_CHARACTERS = 4_000_000;
    static final int DOCUMENT_VALUES = 200_000;
    static final int DEPTH = 200;

    /** Aliases may add this many values to a source, and {@link #ALIAS_RATIO} more for each one that is written. */
    static final int ALIAS_ALLOWANCE = 100_000;

    static final int ALIAS_RATIO = 10;

    private Limits() {}
}
