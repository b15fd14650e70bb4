package io.zonewarden.cli.common;

import io.zonewarden.platform.json.Key;

/** A command could not do its job. The message is all that the user sees, so it names the cause and the remedy. */
public final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandFailure(String message) {
        super(message);
    }

    public static CommandFailure noCluster(Key key) {
        return new CommandFailure("no Cluster " + key + "; check its name and -n");
    }
}
