package io.zonewarden.cli.common;

import picocli.CommandLine.Mixin;

/** For commands that talk to a cluster, and answer in text or JSON. */
public final class ClusterOptions extends ConnectionOptions {
    @Mixin
    private OutputOption output = new OutputOption();

    public boolean json() {
        return output.json();
    }
}
