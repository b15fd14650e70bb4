package io.zonewarden.kube.certs;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECKey;
import java.util.List;

/** A private key, and its certificate followed by any intermediates. */
record Identity(List<X509Certificate> chain, PrivateKey key) {
    static Identity read(Pem certificates, Pem key) {
        Identity identity = new Identity(certificates.certificates(), key.privateKey());
        if (!identity.signs()) {
            throw new UnusableCertificateException(key.name() + " cannot sign for the first certificate in "
                    + certificates.name() + "; use a matching pair with that certificate first"
                    + (identity.key instanceof ECKey ? ", on curve P-256, P-384 or P-521" : ""));
        }
        return identity;
    }

    X509Certificate certificate() {
        return chain.get(0);
    }

    String signatureAlgorithm() {
        return key instanceof ECKey ? "SHA256withECDSA" : "SHA256withRSA";
    }

    /** Never shows the key. */
    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }

    private boolean signs() {
        try {
            Signature signature = Signature.getInstance(signatureAlgorithm());
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate().getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException mismatch) {
            return false;
        }
    }
}
