package io.zonewarden.cli.common;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kubeconfig.Connection;
import io.zonewarden.platform.kubeconfig.Kubeconfig;
import java.nio.file.Path;

/** The user's own access to a cluster, for a command. */
public final class Kubeconfigs {
    private Kubeconfigs() {}

    /** @param context "" for the current-context */
    static Connection find(String context) {
        return Kubeconfig.find(context, Environment.system());
    }

    public static Kubeconfig read(Path file, String context) {
        return Kubeconfig.read(file, context, Environment.system());
    }

    public static KubeApi connect(Connection connection) {
        KubernetesClient client = connection.open(new KubernetesClientBuilder());
        return new KubeApi(() -> client).retryingWhenAsked();
    }
}
