package io.zonewarden.platform.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Connects to servers that tenants name. Such a server may hang, redirect or answer without end. */
public final class TenantClients {
    /** Far above any real Node. {@link TenantParsers} bounds the tree that these bytes become. */
    private static final int MAX_OBJECT_BYTES = 1 << 20;

    private final HttpClient.Factory transport = HttpClientUtils.getHttpClientFactory();

    /** Lends a connection of its own, whose requests must all end within the timeout. */
    public <T> T visit(
            TenantKubeconfig kubeconfig, Duration timeout, TenantMemory.Allowance memory, Function<KubeApi, T> work) {
        Guard guard = new Guard(kubeconfig.token(), memory);
        HttpClient.Builder http = transport
                .newBuilder()
                .sslContext(kubeconfig.identity(), kubeconfig.trust())
                .connectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .addOrReplaceInterceptor("tenant", guard);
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
                    .readingWith(new TenantParsers(() -> guard.sinceLastObject.set(0)))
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

    private static final class Guard implements Interceptor {
        private final String token;
        private final AtomicLong sinceLastObject = new AtomicLong();

        private final TenantMemory.Allowance memory;
        private long largestObject;

        Guard(String token, TenantMemory.Allowance memory) {
            this.token = token;
            this.memory = memory;
        }

        @Override
        public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            sinceLastObject.set(0);
            builder.setHeader("User-Agent", "zonewarden");
            if (!token.isEmpty()) {
                builder.setHeader("Authorization", "Bearer " + token);
            }
        }

        @Override
        public AsyncBody.Consumer<List<ByteBuffer>> consumer(
                AsyncBody.Consumer<List<ByteBuffer>> reader, HttpRequest request) {
            return (chunks, body) -> {
                long arrived = chunks.stream().mapToLong(ByteBuffer::remaining).sum();
                try {
                    count(sinceLastObject.addAndGet(arrived));
                } catch (IOException refused) {
                    body.done().completeExceptionally(refused);
                    throw refused;
                }
                reader.consume(chunks, body);
            };
        }

        private synchronized void count(long objectBytes) throws IOException {
            if (objectBytes > MAX_OBJECT_BYTES) {
                throw new IOException("an object in the answer is larger than 1 MiB");
            }
            // A tree is a few times as large as its text.
            if (objectBytes > largestObject && !memory.take(4 * (objectBytes - largestObject))) {
                throw new IOException(memory.whyNot());
            }
            largestObject = Math.max(largestObject, objectBytes);
        }
    }
}
