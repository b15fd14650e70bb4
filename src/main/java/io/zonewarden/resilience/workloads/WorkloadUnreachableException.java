package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;

/** A workload cluster could not be used. The message is a sentence without the server's own words, which a tenant chooses. */
public final class WorkloadUnreachableException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_CAUSE = 200;

    public enum Reason {
        NO_KUBECONFIG,
        KUBECONFIG_REFUSED,
        FORBIDDEN,
        UNREACHABLE
    }

    private final Reason reason;

    WorkloadUnreachableException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** @param attempt and permission as "read the Secret x" and "get secrets" */
    public static WorkloadUnreachableException of(String attempt, String permission, ApiException failure) {
        String cause = switch (failure.code()) {
            case 0 -> Text.truncate(failure.getMessage(), MAX_CAUSE);
            case 401 -> "the credentials were not accepted (HTTP 401)";
            case 403 -> "no permission to " + permission + " (HTTP 403)";
            default -> "HTTP " + failure.code();
        };
        return new WorkloadUnreachableException(
                failure.code() == 401 || failure.code() == 403 ? Reason.FORBIDDEN : Reason.UNREACHABLE,
                "Could not " + attempt + ": " + cause + ".");
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
