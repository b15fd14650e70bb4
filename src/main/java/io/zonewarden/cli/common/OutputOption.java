package io.zonewarden.cli.common;

import picocli.CommandLine.Option;

/** kubectl's {@code -o}, for commands that answer in text or JSON. */
public final class OutputOption extends Printer {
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
