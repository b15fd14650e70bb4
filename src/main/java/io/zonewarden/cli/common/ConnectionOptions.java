package io.zonewarden.cli.common;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kubeconfig.Connection;
import io.zonewarden.platform.kubeconfig.Kubeconfig;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's options, for commands that talk to a cluster. No file is read until the API or namespace is asked for. */
public final class ConnectionOptions {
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

    public static KubeApi connect(Connection connection) {
        KubernetesClient client = connection.open(new KubernetesClientBuilder());
        return new KubeApi(() -> client).retryingWhenAsked();
    }

    public KubeApi api() {
        if (api == null) {
            api = connect(connection());
        }
        return api;
    }

    public String namespace() {
        return givenNamespace().orElseGet(() -> connection().namespace());
    }

    /** What {@code -n} says, for work on files, which needs no kubeconfig. */
    public Optional<String> givenNamespace() {
        return namespace.isEmpty() ? Optional.empty() : Optional.of(namespace);
    }

    private Connection connection() {
        if (connection == null) {
            connection = kubeconfig == null
                    ? Kubeconfig.find(context, Environment.system())
                    : Kubeconfig.read(kubeconfig, context, Environment.system());
        }
        return connection;
    }
}
