package io.zonewarden.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "cordon",
        description =
                "Stop placing a Cluster's Machines in a domain. Those already there stay, and so do those that name it, as"
                        + " KubeadmControlPlane's do.")
@SuppressWarnings("NullAway.Init")
final class CordonCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private CordonOptions cordon = new CordonOptions();

    @Override
    public void run() {
        cordon.apply(true, command.commandLine());
    }
}
