package io.zonewarden.cli;

import picocli.CommandLine.Option;

/** kubectl's {@code -o}. */
final class OutputOption {
    enum Output {
        TEXT,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Output output = Output.TEXT;

    boolean json() {
        return output == Output.JSON;
    }
}
