package io.zonewarden.platform.http;

import io.zonewarden.platform.text.Text;

/**
 * A request that is answered with an HTTP error, for a reason that is no fault in our code. The message names the cause
 * and the remedy. It has no stack trace, since an overload or an outage makes many of these.
 */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    public RefusedException(int status, String message) {
        super(Text.printable(Text.truncate(message, 600)), null, false, false);
        this.status = status;
    }

    public static RefusedException tooLarge(int limit) {
        return new RefusedException(413, "the body is larger than " + (limit >> 20) + " MiB");
    }

    public int status() {
        return status;
    }

    public Answer answer() {
        return Answer.text(status, String.valueOf(getMessage()));
    }
}
