package io.zonewarden.platform.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;

/** Keeps fabric8 from adding its defaults: redirects, proxies, impersonation and the refreshing of tokens. */
public record AsBuilt(HttpClient.Builder builder) implements HttpClient.Factory {
    @Override
    public HttpClient.Builder newBuilder() {
        return builder;
    }

    @Override
    public HttpClient.Builder newBuilder(Config config) {
        return builder;
    }
}
