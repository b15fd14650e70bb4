package io.zonewarden.platform.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Connects to servers that tenants name. Such a server may hang, redirect or answer without end. */
public final class TenantClients {
    private final HttpClient.Factory transport = HttpClientUtils.getHttpClientFactory();

    /** Lends a connection of its own, whose requests must all end within the timeout. */
    public <T> T visit(
            TenantKubeconfig kubeconfig, Duration timeout, TenantMemory.Allowance memory, Function<KubeApi, T> work) {
        HttpClient.Builder http = transport
                .newBuilder()
                .sslContext(kubeconfig.identity(), kubeconfig.trust())
                .connectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .addOrReplaceInterceptor("tenant", headers(kubeconfig.token()));
        resolve(kubeconfig.server().getHost());
        Config config = Config.empty();
        config.setMasterUrl(kubeconfig.server().toString());
        config.setRequestRetryBackoffLimit(0);
        http.tag(config.getRequestConfig());
        try (KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientFactory(new AsBuilt(http))
                .build()) {
            return work.apply(new KubeApi(() -> client)
                    .readingWith(new TenantParsers(memory))
                    .within(timeout));
        }
    }

    /** Fills the JVM's cache from this thread, so that a slow name server blocks no event loop of the webhooks. */
    private static void resolve(String host) {
        try {
            InetAddress.getAllByName(host);
        } catch (UnknownHostException e) {
            throw new ApiException(0, "the name " + host + " does not resolve");
        }
    }

    private static Interceptor headers(String token) {
        return new Interceptor() {
            @Override
            public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
                builder.setHeader("User-Agent", "zonewarden");
                if (!token.isEmpty()) {
                    builder.setHeader("Authorization", "Bearer " + token);
                }
            }
        };
    }
}
