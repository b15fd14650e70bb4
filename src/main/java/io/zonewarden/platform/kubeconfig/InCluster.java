package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.platform.config.Environment;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** The pod's service account, which fabric8 finds and keeps fresh. We choose the proxy, as it misreads NO_PROXY. */
public final class InCluster implements Connection {
    private final Config config;
    private final Environment environment;

    InCluster(Config config, Environment environment) {
        this.config = config;
        this.environment = environment;
    }

    public static boolean isPresent(Environment environment) {
        return environment.text("KUBERNETES_SERVICE_HOST").isPresent()
                && Files.exists(Path.of(Config.KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH));
    }

    @Override
    public String namespace() {
        return Objects.requireNonNullElse(config.getNamespace(), "default");
    }

    @Override
    public KubernetesClient open(KubernetesClientBuilder builder) {
        Optional<ProxySettings> proxy = proxy();
        config.setHttpProxy(null);
        config.setHttpsProxy(null);
        config.setRequestRetryBackoffLimit(0);
        return builder.withConfig(config)
                .withHttpClientBuilderConsumer(http -> proxy.ifPresent(found -> found.applyTo(http)))
                .build();
    }

    private Optional<ProxySettings> proxy() {
        try {
            return ProxySettings.fromEnvironment(
                    URI.create(config.getMasterUrl()).toURL(), environment);
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
