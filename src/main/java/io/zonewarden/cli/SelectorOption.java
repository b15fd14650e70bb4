package io.zonewarden.cli;

import io.zonewarden.kube.LabelSelector;
import picocli.CommandLine.Option;

/** kubectl's {@code -l}, on Clusters. */
final class SelectorOption {
    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Only Clusters with these labels, as in kubectl: region=eu,tier!=dev.")
    private String text = "";

    LabelSelector get() {
        try {
            return LabelSelector.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandFailure("-l: " + e.getMessage());
        }
    }
}
