package io.zonewarden.platform.certs;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jboss.logging.Logger;

/** What the metrics and the log say of one certificate. A problem is logged once, however long it lasts. */
final class CertificateStatus {
    private static final Logger LOG = Logger.getLogger(CertificateStatus.class);

    private final String name;
    private final MeterRegistry registry;
    private volatile List<X509Certificate> inUse = List.of();
    private volatile String problem = "";

    CertificateStatus(String name, MeterRegistry registry) {
        this.name = name;
        this.registry = registry;
        Gauge.builder("zonewarden.certificate.stale", () -> problem.isEmpty() ? 0 : 1)
                .description("1 while this certificate cannot be reloaded, renewed or published")
                .tag("certificate", name)
                .register(registry);
    }

    /** When the first of them expires. */
    static Instant expiry(List<X509Certificate> certificates) {
        return certificates.stream()
                .map(certificate -> certificate.getNotAfter().toInstant())
                .min(Instant::compareTo)
                .orElseThrow();
    }

    void using(List<X509Certificate> certificates) {
        if (certificates.equals(inUse)) {
            return;
        }
        boolean first = inUse.isEmpty();
        inUse = certificates;
        if (first) {
            Gauge.builder(
                            "zonewarden.certificate.expiry.timestamp.seconds",
                            () -> expiry(inUse).getEpochSecond())
                    .description("When this certificate, or the first of its chain or bundle, expires")
                    .tag("certificate", name)
                    .register(registry);
        }
        LOG.infof(
                "the %s certificate is now serial %x, which expires at %s",
                name, certificates.get(0).getSerialNumber(), expiry(certificates));
    }

    void current() {
        if (!problem.isEmpty()) {
            LOG.infof("the %s certificate is current again", name);
        }
        problem = "";
    }

    void failed(RuntimeException failure) {
        String reason = String.valueOf(failure.getMessage());
        if (!reason.equals(problem)) {
            LOG.warnf("the %s certificate is stale, retrying: %s", name, reason);
        }
        problem = reason;
    }
}
