package io.zonewarden.cli.common;

import picocli.CommandLine.Option;

/** kubectl's {@code -o}. */
public final class OutputOption {
    enum Output {
        TEXT,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Output output = Output.TEXT;

    public boolean json() {
        return output == Output.JSON;
    }
}
