package io.zonewarden.cli.common;

import picocli.CommandLine.Option;

/** For commands that read the service's records. */
public final class ServiceNamespaceOption {
    @Option(
            names = "--service-namespace",
            paramLabel = "NAMESPACE",
            description = "Where the service keeps its settings, back-offs and moves. Default: zonewarden-system.")
    private String name = "zonewarden-system";

    public String name() {
        return name;
    }
}
