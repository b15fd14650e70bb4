package io.zonewarden.platform.kube;

import io.zonewarden.platform.text.Text;

/** A certificate or key cannot be used. The message names the cause and the remedy, and never quotes a key. */
public final class UnusableCertificateException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnusableCertificateException(String message) {
        super(Text.printable(message));
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
