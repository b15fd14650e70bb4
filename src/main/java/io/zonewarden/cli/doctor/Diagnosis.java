package io.zonewarden.cli.doctor;

import java.util.Comparator;
import java.util.stream.Stream;

/** @param remedy "" when there is nothing to do */
public record Diagnosis(Status status, String detail, String remedy) {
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

    static Diagnosis ok(String detail) {
        return new Diagnosis(Status.OK, detail, "");
    }

    static Diagnosis skipped(String detail) {
        return new Diagnosis(Status.SKIPPED, detail, "");
    }

    static Diagnosis warning(String detail, String remedy) {
        return new Diagnosis(Status.WARNING, detail, remedy);
    }

    static Diagnosis unknown(String detail, String remedy) {
        return new Diagnosis(Status.UNKNOWN, detail, remedy);
    }

    static Diagnosis fault(String detail, String remedy) {
        return new Diagnosis(Status.FAULT, detail, remedy);
    }

    /** The first of the worst. */
    static Diagnosis worstOf(Stream<Diagnosis> findings) {
        return findings.max(Comparator.comparing(Diagnosis::status)).orElseThrow();
    }
}
