package io.zonewarden.platform.kubeconfig;

import io.zonewarden.platform.text.Text;

/** The user's own kubeconfig cannot be used. The message names the field and the remedy, and quotes no credential. */
public final class KubeconfigException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    KubeconfigException(String message) {
        super(Text.printable(message));
    }
}
