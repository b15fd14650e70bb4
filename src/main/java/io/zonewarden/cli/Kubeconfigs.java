package io.zonewarden.cli;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.config.Environment;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.client.Connection;
import io.zonewarden.kube.client.Kubeconfig;
import java.nio.file.Path;

/** The user's own access to a cluster, for a command. */
final class Kubeconfigs {
    private Kubeconfigs() {}

    /** @param context "" for the current-context */
    static Connection find(String context) {
        return Kubeconfig.find(context, Environment.system());
    }

    static Kubeconfig read(Path file, String context) {
        return Kubeconfig.read(file, context, Environment.system());
    }

    static KubeApi connect(Connection connection) {
        KubernetesClient client = connection.open(new KubernetesClientBuilder());
        return new KubeApi(() -> client).retryingWhenAsked();
    }
}
