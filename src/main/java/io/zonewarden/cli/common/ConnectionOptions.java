package io.zonewarden.cli.common;

import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kubeconfig.Connection;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's options, for commands that talk to a cluster. No file is read until the API or namespace is asked for. */
public class ConnectionOptions {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: that of the context.")
    private String namespace = "";

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: the files in KUBECONFIG, else ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "Default: the kubeconfig's current-context.")
    private String context = "";

    private @Nullable Connection connection;
    private @Nullable KubeApi api;

    public KubeApi api() {
        if (api == null) {
            api = Kubeconfigs.connect(connection());
        }
        return api;
    }

    public String namespace() {
        return givenNamespace().orElseGet(() -> connection().namespace());
    }

    /** What {@code -n} says, for work on files, which needs no kubeconfig. */
    public Optional<String> givenNamespace() {
        return Optional.of(namespace).filter(name -> !name.isEmpty());
    }

    private Connection connection() {
        if (connection == null) {
            connection = kubeconfig == null ? Kubeconfigs.find(context) : Kubeconfigs.read(kubeconfig, context);
        }
        return connection;
    }
}
