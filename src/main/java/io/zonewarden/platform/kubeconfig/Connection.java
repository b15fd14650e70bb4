package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;

/** A way to reach an API server. */
public sealed interface Connection permits Kubeconfig, InCluster {
    /** The namespace to use when none is asked for. */
    String namespace();

    /** Logs in, which may run a plugin. The client retries nothing. */
    KubernetesClient open(KubernetesClientBuilder builder);
}
