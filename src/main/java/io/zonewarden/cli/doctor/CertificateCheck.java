package io.zonewarden.cli.doctor;

import io.zonewarden.platform.certs.WebhookTrust;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The serving certificate exists, and neither it nor its CA is about to expire. The limits are those of the alerts. */
final class CertificateCheck {
    private static final Duration WARN = Duration.ofDays(14);
    private static final Duration FAIL = Duration.ofDays(2);

    private CertificateCheck() {}

    static Diagnosis run(Evidence evidence, ServiceDeployment install, Instant now) {
        Key secret = install.certificateSecret().orElse(null);
        if (secret == null) {
            return Diagnosis.warning(
                    "its expiry is not checked, as the Deployment does not show a Secret's volume at "
                            + ServiceDeployment.CERTIFICATE_FOLDER,
                    "watch the metric zonewarden_certificate_expiry_timestamp_seconds");
        }
        List<Registration> registrations = evidence.registrations();
        String remedy = renewal(install, registrations);
        try {
            return evidence.certificateIn(secret)
                    .map(pem -> judge(secret, pem.certificates(), registrations, remedy, now))
                    .orElseGet(() -> Diagnosis.fault("Secret " + secret + " does not exist", remedy));
        } catch (UnusableCertificateException e) {
            return Diagnosis.fault(String.valueOf(e.getMessage()), remedy);
        }
    }

    static Diagnosis judge(
            Key secret, List<X509Certificate> served, List<Registration> registrations, String remedy, Instant now) {
        // Only the CAs that vouch for it count: an old one stays in the caBundle for a while after a rotation.
        Stream<X509Certificate> paths = registrations.stream()
                .flatMap(registration -> WebhookTrust.allOf(registration.object()).stream())
                .flatMap(trust -> trust.path(served).stream());
        X509Certificate first = Stream.concat(Stream.of(served.get(0)), paths)
                .min(Comparator.comparing(X509Certificate::getNotAfter))
                .orElseThrow();
        String which = (first.equals(served.get(0)) ? "" : "a CA of ") + "the certificate in Secret " + secret;
        Instant end = first.getNotAfter().toInstant();
        if (end.isBefore(now.plus(FAIL))) {
            return Diagnosis.fault(which + (end.isBefore(now) ? " expired at " : " expires at ") + end, remedy);
        }
        String detail = which + " expires in " + Duration.between(now, end).toDays() + " days";
        return end.isBefore(now.plus(WARN)) ? Diagnosis.warning(detail, remedy) : Diagnosis.ok(detail);
    }

    private static String renewal(ServiceDeployment install, List<Registration> registrations) {
        if (install.issuesItsOwnCertificate()) {
            return "a running replica issues and renews it; see why none has in `" + install.logCommand() + "`";
        }
        return registrations.stream().anyMatch(one -> one.injectedFrom().isPresent())
                ? "cert-manager issues and renews it; see `" + install.kubectl("describe certificates") + "`"
                : "put a new tls.crt, tls.key and ca.crt in that Secret; the replicas need no restart";
    }
}
