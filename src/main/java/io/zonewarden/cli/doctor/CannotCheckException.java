package io.zonewarden.cli.doctor;

/** A check lacks something that it needs, for another reason than a failed request. */
final class CannotCheckException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String remedy;

    CannotCheckException(String reason, String remedy) {
        super(reason);
        this.remedy = remedy;
    }

    Diagnosis finding() {
        return Diagnosis.unknown("not checked, as " + getMessage(), remedy);
    }
}
