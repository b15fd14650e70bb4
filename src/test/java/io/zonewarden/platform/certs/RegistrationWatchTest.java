package io.zonewarden.platform.certs;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.kube.Pem;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.Test;

class RegistrationWatchTest {
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
    private static final String HOST = "a-warden.ours.svc";
    private static final List<GeneralName> HOSTS = List.of(SubjectAltNames.parse(HOST));
    private static final CertifiedKey CA = Issuer.authority(NOW);
    private static final List<X509Certificate> SERVED =
            Issuer.serving(CA, HOSTS, NOW).chain();

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> recoveries = new ArrayList<>();
    private final RegistrationWatch watch =
            new RegistrationWatch("mutatingwebhookconfigurations/a-warden", registry, warnings::add, recoveries::add);

    @Test
    void aFirstStartWarnsOfNothing() {
        watch.observe(List.of(), List.of(), NOW);
        watch.observe(List.of(new WebhookTrust(HOST, "")), SERVED, NOW.plusSeconds(10));
        watch.observe(trusting(CA.chain()), SERVED, NOW.plusSeconds(20));
        watch.observe(trusting(CA.chain()), SERVED, NOW.plusSeconds(60));

        assertThat(warnings).isEmpty();
        assertThat(recoveries).isEmpty();
        assertThat(broken("missing") + broken("untrusted")).isZero();
    }

    @Test
    void aLastingProblemIsLoggedOnceAndSoIsItsEnd() {
        for (int second = 0; second < 100; second++) {
            watch.observe(List.of(), SERVED, NOW.plusSeconds(second));
        }
        assertThat(broken("missing")).isOne();
        assertThat(warnings).singleElement().asString().contains("/a-warden: it is missing", "zonewarden doctor");

        // It has the same name as the right one.
        watch.observe(trusting(Issuer.authority(NOW).chain()), SERVED, NOW.plusSeconds(100));
        assertThat(broken("missing")).isZero();
        assertThat(broken("untrusted")).isOne();
        assertThat(warnings).hasSize(2).last().asString().contains("no CA in its caBundle signed");

        watch.observe(trusting(CA.chain()), SERVED, NOW.plusSeconds(101));
        assertThat(broken("untrusted")).isZero();
        assertThat(recoveries).hasSize(1);
    }

    @Test
    void noStepOfARotationCountsAsBroken() {
        SelfIssuedCertificates state =
                SelfIssuedCertificates.NOTHING.renew(HOSTS, false, NOW).withoutAuthority();
        for (int step = 1; step < 5; step++) {
            Instant now = NOW.plus(Duration.ofHours(step));
            SelfIssuedCertificates next = state.renew(HOSTS, true, now);

            // This replica may see the new Secret before the new caBundle, or after it.
            watch.observe(
                    trusting(state.trusted()), next.serving().orElseThrow().chain(), now);
            assertThat(broken("untrusted")).isZero();
            watch.observe(
                    trusting(next.trusted()), state.serving().orElseThrow().chain(), now);
            assertThat(broken("untrusted")).isZero();
            state = next;
        }
        assertThat(state.trusted())
                .singleElement()
                .returns(true, ca -> ca.getNotBefore().toInstant().equals(NOW));
    }

    @Test
    void eachCauseIsNamed() {
        WebhookTrust sound = trusting(CA.chain()).get(0);

        assertThat(rejection(new WebhookTrust(HOST, ""), NOW)).isEqualTo("BUNDLE its caBundle is not set");
        assertThat(rejection(new WebhookTrust(HOST, "Cg=="), NOW)).startsWith("BUNDLE its caBundle is empty");
        assertThat(rejection(new WebhookTrust("old.ours.svc", sound.caBundle()), NOW))
                .startsWith("NAME it calls old.ours.svc");
        assertThat(rejection(sound, NOW.plus(Duration.ofDays(91)))).startsWith("DATES");
    }

    @Test
    void intermediatesWildcardsAndAPinnedCertificateAreTrusted() {
        CertifiedKey intermediate = Issuer.serving(CA, HOSTS, NOW);
        X509Certificate leaf = Issuer.serving(intermediate, List.of(SubjectAltNames.parse("*.ours.svc")), NOW)
                .certificate();
        WebhookTrust root = trusting(CA.chain()).get(0);

        assertThat(root.rejection(List.of(leaf, intermediate.certificate()), NOW))
                .isEmpty();
        assertThat(root.rejection(List.of(leaf), NOW)).isPresent();
        assertThat(trusting(List.of(leaf)).get(0).rejection(List.of(leaf), NOW)).isEmpty();
    }

    @Test
    void theHostIsTheServiceOrThatOfTheUrl() {
        assertThat(WebhookTrust.allOf(yaml("""
                        webhooks:
                          - clientConfig: {service: {name: a-warden, namespace: ours, path: /a}}
                          - clientConfig: {service: {name: a-warden, namespace: ours, path: /b}}
                          - clientConfig: {url: "https://warden.example:9443/a"}
                          - clientConfig: {url: "https://127.0.0.1/a"}
                          - clientConfig: {url: "https://[::1]:9443/a"}
                        """)))
                .map(WebhookTrust::host)
                .containsExactly(HOST, "warden.example", "127.0.0.1", "::1");
    }

    private static String rejection(WebhookTrust trust, Instant now) {
        return trust.rejection(SERVED, now)
                .map(found -> found.cause() + " " + found.detail())
                .orElseThrow();
    }

    private static List<WebhookTrust> trusting(List<X509Certificate> authorities) {
        return List.of(new WebhookTrust(HOST, SecretFormat.base64(Pem.write(authorities))));
    }

    private double broken(String reason) {
        return registry.get("zonewarden.registration.broken")
                .tags("registration", "mutating", "reason", reason)
                .gauge()
                .value();
    }
}
