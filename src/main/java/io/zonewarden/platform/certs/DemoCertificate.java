package io.zonewarden.platform.certs;

import io.zonewarden.platform.kube.Pem;
import java.time.Instant;
import java.util.List;

/** A throw-away certificate for 127.0.0.1, which exists only in memory. */
public final class DemoCertificate {
    private final CertifiedKey authority;
    private final CertifiedKey serving;

    DemoCertificate(Instant now) {
        authority = Issuer.authority(now);
        serving = Issuer.serving(authority, List.of(SubjectAltNames.parse("127.0.0.1")), now);
    }

    /** The CA that a client must trust, in PEM. */
    public String authorityPem() {
        return Pem.write(authority.chain());
    }

    CertifiedKey serving() {
        return serving;
    }
}
