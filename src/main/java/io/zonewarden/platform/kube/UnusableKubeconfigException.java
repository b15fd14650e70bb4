package io.zonewarden.platform.kube;

/** A tenant's kubeconfig was refused. The message names the field, and never quotes the file. */
public final class UnusableKubeconfigException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnusableKubeconfigException(String message) {
        super(message);
    }
}
