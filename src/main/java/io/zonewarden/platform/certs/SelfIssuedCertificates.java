package io.zonewarden.platform.certs;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.GeneralName;

/**
 * Our own CA and serving certificate, and the rule for renewing them. A CA is replaced in three steps, so that the API
 * server trusts every replica throughout: add the new one; once that is trusted, serve its certificate; an hour later,
 * drop the old one.
 *
 * @param trusted the caBundle, newest first
 * @param authority the first of those with its key; empty when that is lost
 */
record SelfIssuedCertificates(
        List<X509Certificate> trusted, Optional<CertifiedKey> authority, Optional<CertifiedKey> serving) {
    static final SelfIssuedCertificates NOTHING =
            new SelfIssuedCertificates(List.of(), Optional.empty(), Optional.empty());
    static final Duration OVERLAP = Duration.ofHours(1);

    /**
     * The next state, which is equal to this one when nothing is due.
     *
     * @param published whether the API servers have had time to learn all of {@link #trusted}
     */
    SelfIssuedCertificates renew(List<GeneralName> hosts, boolean published, Instant now) {
        Optional<CertifiedKey> keptAuthority = authority.filter(ca -> !isDue(ca.certificate(), now));
        CertifiedKey signer = keptAuthority.orElseGet(() -> Issuer.authority(now));
        List<X509Certificate> bundle = Stream.concat(Stream.of(signer.certificate()), trusted.stream())
                .filter(ca -> isValid(ca, now))
                .distinct()
                .toList();
        CertifiedKey working = serving.filter(identity -> isValid(identity.certificate(), now))
                .filter(identity -> bundle.stream().anyMatch(ca -> Issuer.signed(ca, identity.certificate())))
                .orElseGet(() -> Issuer.serving(signer, hosts, now));

        if (!Issuer.signed(signer.certificate(), working.certificate())) {
            boolean switching = published && keptAuthority.isPresent();
            return of(bundle, signer, switching ? Issuer.serving(signer, hosts, now) : working);
        }
        if (isDue(working.certificate(), now)) {
            return of(bundle, signer, Issuer.serving(signer, hosts, now));
        }
        List<GeneralName> covered = SubjectAltNames.in(working.certificate());
        if (!covered.containsAll(hosts)) {
            // Keep the old names too. Otherwise replicas with different settings would reissue it in turn for ever.
            List<GeneralName> both =
                    Stream.concat(hosts.stream(), covered.stream()).distinct().toList();
            return of(bundle, signer, Issuer.serving(signer, both, now));
        }
        Instant switched = working.certificate().getNotBefore().toInstant().plus(Issuer.BACKDATING);
        return of(now.isAfter(switched.plus(OVERLAP)) ? List.of(signer.certificate()) : bundle, signer, working);
    }

    /** Whether the serving certificate is still that of an earlier CA. */
    boolean rotating() {
        return authority.isPresent()
                && serving.filter(identity -> Issuer.signed(authority.get().certificate(), identity.certificate()))
                        .isEmpty();
    }

    SelfIssuedCertificates withoutAuthority() {
        return new SelfIssuedCertificates(trusted, Optional.empty(), serving);
    }

    private static SelfIssuedCertificates of(
            List<X509Certificate> trusted, CertifiedKey authority, CertifiedKey serving) {
        return new SelfIssuedCertificates(trusted, Optional.of(authority), Optional.of(serving));
    }

    /** A certificate is renewed in the last third of its life. */
    private static boolean isDue(X509Certificate certificate, Instant now) {
        Instant end = certificate.getNotAfter().toInstant();
        Duration life = Duration.between(certificate.getNotBefore().toInstant(), end);
        return !isValid(certificate, now) || now.isAfter(end.minus(life.dividedBy(3)));
    }

    private static boolean isValid(X509Certificate certificate, Instant now) {
        return !now.isBefore(certificate.getNotBefore().toInstant())
                && now.isBefore(certificate.getNotAfter().toInstant());
    }
}
