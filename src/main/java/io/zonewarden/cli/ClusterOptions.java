package io.zonewarden.cli;

import picocli.CommandLine.Mixin;

/** For commands that talk to a cluster, and answer in text or JSON. */
final class ClusterOptions extends ConnectionOptions {
    @Mixin
    private OutputOption output = new OutputOption();

    boolean json() {
        return output.json();
    }
}
