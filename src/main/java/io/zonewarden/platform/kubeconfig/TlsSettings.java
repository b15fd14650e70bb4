package io.zonewarden.platform.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientBuilder;
import io.zonewarden.platform.kube.KeyStores;
import io.zonewarden.platform.kube.Pem;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Whom a cluster's entry says to trust, and under which name. */
final class TlsSettings {
    private final TrustManager[] trust;
    private final Optional<ServerName> serverName;

    TlsSettings(KubeconfigEntry cluster) {
        Optional<Pem> authority = cluster.pem("certificate-authority");
        boolean insecure = cluster.flag("insecure-skip-tls-verify");
        if (insecure && authority.isPresent()) {
            throw cluster.invalid("insecure-skip-tls-verify", "is set beside a certificate authority: keep one");
        }
        try {
            trust = authority.isPresent()
                    ? KeyStores.trusting(authority.get().certificates())
                    : SSLUtils.trustManagers(null, null, insecure, null, null);
        } catch (GeneralSecurityException | IOException e) {
            throw cluster.invalid("certificate-authority", "cannot be used: " + e.getMessage());
        }
        String name = cluster.text("tls-server-name");
        try {
            serverName = name.isEmpty() ? Optional.empty() : Optional.of(new ServerName(name));
        } catch (IllegalArgumentException e) {
            throw cluster.invalid("tls-server-name", "must be a DNS name or an IP address, without a port");
        }
    }

    HttpClient.Builder transport(Optional<ClientCertificate> certificate) {
        KeyManager[] identity = certificate.stream().toArray(KeyManager[]::new);
        HttpClient.Factory factory = HttpClientUtils.getHttpClientFactory();
        return serverName.isEmpty()
                ? factory.newBuilder().sslContext(identity, trust)
                : new WithContext(factory, serverName.get().applyTo(SSLUtils.sslContext(identity, trust)));
    }

    /** fabric8's builder takes a whole context only from a subclass. */
    private static final class WithContext extends VertxHttpClientBuilder<HttpClient.Factory> {
        WithContext(HttpClient.Factory factory, SSLContext context) {
            super(factory, null);
            sslContext = context;
        }
    }
}
