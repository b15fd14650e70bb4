package io.zonewarden.platform.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelfIssuedTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final List<GeneralName> HOSTS = hosts("");

    private final SelfIssuedCertificates first = SelfIssuedCertificates.NOTHING.renew(HOSTS, false, START);

    @Test
    void coversTheServiceAndExtraHosts() throws Exception {
        SelfIssuedCertificates state =
                SelfIssuedCertificates.NOTHING.renew(hosts("127.0.0.1, Webhook.Example\n::1,"), false, START);
        assertThat(serving(state).getSubjectAlternativeNames())
                .<Object>extracting(name -> name.get(1))
                .containsExactly(
                        "zonewarden.ns.svc",
                        "zonewarden.ns.svc.cluster.local",
                        "zonewarden.ns",
                        "zonewarden",
                        "127.0.0.1",
                        "webhook.example",
                        "0:0:0:0:0:0:0:1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://a.example", "a.example:443", "10.0.0.256", "10.0.0.0/8", "a b", "-a"})
    void refusesWhatIsNotAHost(String host) {
        assertThatThrownBy(() -> hosts(host)).hasMessageContainingAll("ZONEWARDEN_CERT_HOSTS", host);
    }

    @Test
    void renewsInTheLastThirdUnderTheSameCa() {
        assertThat(first.renew(HOSTS, true, day(59))).isEqualTo(first);
        SelfIssuedCertificates renewed = first.renew(HOSTS, false, day(61));
        assertThat(serving(renewed).getNotAfter()).hasSameTimeAs(Date.from(day(151)));
        assertThat(renewed.trusted()).isEqualTo(first.trusted());
    }

    @Test
    void changesCaInThreeSteps() {
        SelfIssuedCertificates added = first.withoutAuthority().renew(HOSTS, true, day(1));
        assertThat(added.trusted()).hasSize(2).endsWith(first.trusted().get(0));
        assertThat(added.serving()).isEqualTo(first.serving());
        assertThat(added.renew(HOSTS, false, day(2))).isEqualTo(added);

        SelfIssuedCertificates switched = added.renew(HOSTS, true, day(2));
        assertThat(switched.rotating()).isFalse();
        assertThat(switched.renew(HOSTS, true, day(2).plusSeconds(3_599))).isEqualTo(switched);

        assertThat(switched.renew(HOSTS, true, day(2).plusSeconds(3_601)).trusted())
                .containsExactly(added.trusted().get(0));
    }

    @Test
    void replicasWithDifferentHostsSettle() {
        SelfIssuedCertificates both = first.renew(hosts("a"), true, START).renew(hosts("b"), true, START);
        assertThat(both.renew(hosts("a"), true, START)).isEqualTo(both);
        assertThat(both.renew(hosts("b"), true, START)).isEqualTo(both);
    }

    @ParameterizedTest
    @ValueSource(ints = {-30, 100, 4_000})
    void recoversAtOnceFromAWrongClockOrALongOutage(int days) throws Exception {
        SelfIssuedCertificates state = first.renew(HOSTS, false, day(days));
        serving(state).checkValidity(Date.from(day(days)));
        assertThat(state.rotating()).isFalse();
        assertThat(state.renew(HOSTS, true, day(days))).isEqualTo(state);
    }

    /** Over eight years, old and new certificates are both trusted by old and new bundles at every step. */
    @Test
    void noStepBreaksTrust() {
        Random random = new Random(3);
        Set<X509Certificate> authorities = new HashSet<>();
        SelfIssuedCertificates state = first;
        for (int days = 0; days < 8 * 365; days += 1 + random.nextInt(7)) {
            SelfIssuedCertificates next = state.renew(HOSTS, !state.rotating() || random.nextInt(4) > 0, day(days));
            if (!next.equals(state)) {
                assertThat(issuers(state))
                        .contains(serving(next).getIssuerX500Principal().getName());
                assertThat(issuers(next))
                        .contains(serving(state).getIssuerX500Principal().getName());
            }
            assertThat(serving(next).getNotAfter().toInstant()).isAfter(day(days + 7));
            authorities.addAll(next.trusted());
            state = next;
        }
        assertThat(authorities).hasSize(3);
        assertThat(state.trusted()).hasSize(1);
    }

    @Test
    void theSecretKeepsItsFormatAndWhatLaterReleasesAdd() {
        ObjectNode existing = SecretFormat.empty(new Key("ns", SecretFormat.NAME));
        existing.putObject("data").put("later", "eA==");
        SelfIssuedCertificates rotating = first.withoutAuthority().renew(HOSTS, false, day(1));
        ObjectNode secret = SecretFormat.write(existing, rotating);
        List<String> problems = new ArrayList<>();

        assertThat(secret.path("data").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("ca.crt", "ca.key", "tls.crt", "tls.key", "later");
        assertThat(secret.at("/metadata/annotations/zonewarden.io~1format").asText())
                .isEqualTo("1");
        assertThat(SecretFormat.read(secret, problems::add)).isEqualTo(rotating);
        assertThat(problems).isEmpty();
    }

    private static List<String> issuers(SelfIssuedCertificates state) {
        return state.trusted().stream()
                .map(authority -> authority.getSubjectX500Principal().getName())
                .toList();
    }

    private static X509Certificate serving(SelfIssuedCertificates state) {
        return state.serving().orElseThrow().certificate();
    }

    private static Instant day(int days) {
        return START.plus(Duration.ofDays(days));
    }

    @Test
    void aNameThatNoServiceCouldHaveIsRefused() {
        assertThatThrownBy(() -> SubjectAltNames.wanted("ns", new Environment(Map.of("ZONEWARDEN_NAME", "a/b"))))
                .hasMessageContainingAll("ZONEWARDEN_NAME", "the name of the Service");
    }

    private static List<GeneralName> hosts(String extra) {
        return SubjectAltNames.wanted("ns", new Environment(Map.of(SubjectAltNames.VARIABLE, extra)));
    }
}
