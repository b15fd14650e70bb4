package io.zonewarden.platform.certs;

import io.zonewarden.platform.kube.KeyStores;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Accepts the clients of some CAs, which can be replaced while a listener runs. The JDK checks the chain. */
public final class ClientTrust implements X509TrustManager {
    private final Set<String> names;
    private volatile @Nullable X509TrustManager chains;

    /** @param names the common names to accept; none accepts any */
    ClientTrust(Set<String> names) {
        this.names = names;
    }

    void use(List<X509Certificate> authorities) {
        try {
            chains = (X509TrustManager) KeyStores.trusting(authorities)[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("every JVM has JKS and PKIX", e);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        Objects.requireNonNull(chains).checkClientTrusted(chain, authType);
        if (!names.isEmpty() && !names.contains(Subject.of(chain[0]).commonName())) {
            throw new CertificateException("the client's common name is not one of " + names);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("only for clients");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return Objects.requireNonNull(chains).getAcceptedIssuers();
    }
}
