package io.zonewarden.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "uncordon", description = "Place a Cluster's Machines in a domain again.")
@SuppressWarnings("NullAway.Init")
final class UncordonCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private CordonOptions cordon = new CordonOptions();

    @Override
    public void run() {
        cordon.apply(false, command.commandLine());
    }
}
