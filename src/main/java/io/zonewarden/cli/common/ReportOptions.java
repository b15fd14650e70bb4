package io.zonewarden.cli.common;

import picocli.CommandLine.Mixin;

/** For commands that also read the service's records, and answer in text or JSON. */
public final class ReportOptions extends ClusterSource {
    @Mixin
    private OutputOption output = new OutputOption();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    public boolean json() {
        return output.json();
    }

    @Override
    public String serviceNamespace() {
        return service.name();
    }
}
