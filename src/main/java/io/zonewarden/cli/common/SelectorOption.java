package io.zonewarden.cli.common;

import io.zonewarden.platform.kube.LabelSelector;
import picocli.CommandLine.Option;

/** kubectl's {@code -l}, on Clusters. */
public final class SelectorOption {
    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Only Clusters with these labels, as in kubectl: region=eu,tier!=dev.")
    private String text = "";

    public LabelSelector get() {
        try {
            return LabelSelector.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandFailure("-l: " + e.getMessage());
        }
    }
}
