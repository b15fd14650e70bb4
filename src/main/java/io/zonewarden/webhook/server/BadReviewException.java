package io.zonewarden.webhook.server;

/** The request's body is no AdmissionReview. */
public final class BadReviewException extends Exception {
    private static final long serialVersionUID = 1L;

    BadReviewException(String reason) {
        super(reason);
    }
}
