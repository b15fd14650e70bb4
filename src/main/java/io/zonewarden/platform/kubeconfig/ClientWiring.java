package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.zonewarden.platform.config.Environment;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;

/** The service's client, in place of Quarkus's. */
@Singleton
class ClientWiring {
    @Produces
    @Singleton
    KubernetesClient client(Provider<Config> pod, KubernetesSerialization serialization, Environment environment) {
        Connection connection = InCluster.isPresent(environment)
                ? new InCluster(pod.get(), environment)
                : Kubeconfig.find("", environment);
        return connection.open(new KubernetesClientBuilder().withKubernetesSerialization(serialization));
    }

    void close(@Disposes KubernetesClient client) {
        client.close();
    }
}
