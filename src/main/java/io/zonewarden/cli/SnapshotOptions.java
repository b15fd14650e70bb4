package io.zonewarden.cli;

import picocli.CommandLine.Mixin;

/** For commands that also read the service's records, and answer in text or JSON. */
final class SnapshotOptions extends ClusterSource {
    @Mixin
    private OutputOption output = new OutputOption();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    boolean json() {
        return output.json();
    }

    @Override
    String serviceNamespace() {
        return service.name();
    }
}
