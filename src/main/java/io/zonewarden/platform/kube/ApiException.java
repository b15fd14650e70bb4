package io.zonewarden.platform.kube;

import io.zonewarden.platform.text.Text;
import java.util.concurrent.CompletionException;

/** A request to an API server failed. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int code;

    /** @param code the HTTP status, or 0 when no answer came */
    public ApiException(int code, String message) {
        super(Text.printable(message));
        this.code = code;
    }

    /** The ApiException that a future failed with. Any other failure is a fault, and is thrown. */
    public static ApiException of(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof ApiException refusal) {
            return refusal;
        }
        throw new CompletionException(cause);
    }

    public int code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    public boolean isNotFound() {
        return code == 404;
    }

    public boolean isForbidden() {
        return code == 403;
    }

    /** Whether the same request might succeed in a moment. */
    public boolean isTransient() {
        return code == 0 || code == 429 || code >= 500;
    }

    /** Somebody else wrote first: a stale resourceVersion, a failed precondition, or a name that is taken. */
    public boolean isConflict() {
        return code == 409;
    }
}
