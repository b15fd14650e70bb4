package io.zonewarden.cli;

/** A command could not do its job. The message is all that the user sees, so it names the cause and the remedy. */
final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CommandFailure(String message) {
        super(message);
    }
}
