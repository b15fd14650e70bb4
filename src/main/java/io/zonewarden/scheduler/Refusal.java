package io.zonewarden.scheduler;

import io.zonewarden.text.Text;

/** A call that is answered with an HTTP error. The message names the cause and the remedy. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String message) {
        super(Text.printable(Text.truncate(message, 600)));
        this.status = status;
    }

    int status() {
        return status;
    }
}
