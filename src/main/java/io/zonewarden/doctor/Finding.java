package io.zonewarden.doctor;

import java.util.Comparator;
import java.util.stream.Stream;

/** @param remedy "" when there is nothing to do */
public record Finding(Status status, String detail, String remedy) {
    /** From best to worst. */
    public enum Status {
        OK,
        /** There was nothing to check. */
        SKIPPED,
        /** It works, but needs attention. */
        WARNING,
        /** The check could not be made. */
        UNKNOWN,
        FAULT
    }

    static Finding ok(String detail) {
        return new Finding(Status.OK, detail, "");
    }

    static Finding skipped(String detail) {
        return new Finding(Status.SKIPPED, detail, "");
    }

    static Finding warning(String detail, String remedy) {
        return new Finding(Status.WARNING, detail, remedy);
    }

    static Finding unknown(String detail, String remedy) {
        return new Finding(Status.UNKNOWN, detail, remedy);
    }

    static Finding fault(String detail, String remedy) {
        return new Finding(Status.FAULT, detail, remedy);
    }

    /** The first of the worst. */
    static Finding worstOf(Stream<Finding> findings) {
        return findings.max(Comparator.comparing(Finding::status)).orElseThrow();
    }
}
