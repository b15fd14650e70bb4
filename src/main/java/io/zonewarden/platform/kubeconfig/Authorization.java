package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Sends the user's token, and gets it again when the API server rejects it. To repeat that request is left to the
 * caller: fabric8 would close the connection, and may send the repeat over it meanwhile.
 */
final class Authorization implements Interceptor {
    private static final String HEADER = "Authorization";

    private final Supplier<Credentials> source;
    private volatile String value;
    private CompletableFuture<Void> renewal = CompletableFuture.completedFuture(null);

    Authorization(Credentials first, Supplier<Credentials> source) {
        this.source = source;
        value = first.authorization();
    }

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        builder.setHeader("User-Agent", "zonewarden");
        String current = value;
        if (!current.isEmpty()) {
            builder.setHeader(HEADER, current);
        }
    }

    @Override
    public CompletableFuture<Boolean> afterFailure(BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
        String sent = response.request().header(HEADER);
        if (response.code() != 401 || sent == null) {
            return CompletableFuture.completedFuture(false);
        }
        return replace(sent).thenApply(done -> false);
    }

    /** One at a time, and off the event loop, since a plugin may wait for a person. */
    private synchronized CompletableFuture<Void> replace(String rejected) {
        if (renewal.isDone() && value.equals(rejected)) {
            renewal = CompletableFuture.runAsync(this::renew);
        }
        return renewal;
    }

    private void renew() {
        String renewed = source.get().authorization();
        // Without a token we would go on as somebody else: system:anonymous.
        if (!renewed.isEmpty()) {
            value = renewed;
        }
    }
}
