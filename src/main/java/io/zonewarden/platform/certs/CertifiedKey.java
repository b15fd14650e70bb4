package io.zonewarden.platform.certs;

import io.zonewarden.platform.kube.KeyStores;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECKey;
import java.util.List;

/** A private key, and its certificate followed by any intermediates. */
record CertifiedKey(List<X509Certificate> chain, PrivateKey key) {
    static CertifiedKey read(Pem certificates, Pem key) {
        CertifiedKey identity = new CertifiedKey(certificates.certificates(), key.privateKey());
        if (!List.of("RSA", "EC").contains(identity.key.getAlgorithm())) {
            throw new UnusableCertificateException(key.name() + " is neither RSA nor EC; use a key of one of those");
        }
        if (!KeyStores.matches(identity.key, identity.certificate())) {
            throw new UnusableCertificateException(key.name() + " cannot sign for the first certificate in "
                    + certificates.name() + "; use a matching pair with that certificate first"
                    + (identity.key instanceof ECKey ? ", on curve P-256, P-384 or P-521" : ""));
        }
        return identity;
    }

    X509Certificate certificate() {
        return chain.get(0);
    }

    /** Never shows the key. */
    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }
}
