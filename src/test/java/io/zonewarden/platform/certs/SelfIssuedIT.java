package io.zonewarden.platform.certs;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SelfIssuedIT {
    private static final Key SECRET = new Key(Installation.NAMESPACE, "zonewarden-certificates");
    private static final Map<String, String> SELF_ISSUED =
            Map.of("ZONEWARDEN_CERT_DIR", "", "ZONEWARDEN_CERT_HOSTS", "127.0.0.1");

    @Test
    void replicasWaitForTheApiServerAgreeOnOneCertificateAndChangeCaWithoutAGap() throws Exception {
        try (ControlPlane plane = new ControlPlane()) {
            Installation installation = new Installation(plane);
            plane.stopApiServer();
            List<Service> replicas = List.of(installation.launch(SELF_ISSUED), installation.launch(SELF_ISSUED));
            for (Service replica : replicas) {
                eventually(() -> assertThat(replica.probe("/healthz")).isEqualTo(200));
                assertThat(replica.probe("/readyz")).isEqualTo(503);
                eventually(() -> assertThat(replica.metric("zonewarden_certificate_stale"))
                        .isEqualTo(1));
            }
            plane.startApiServer();
            replicas.forEach(Service::awaitReady);

            SelfIssuedCertificates first = stored(plane);
            X509Certificate serving = first.serving().orElseThrow().certificate();
            for (Service replica : replicas) {
                assertThat(Handshakes.served(replica.webhookPort(), first.trusted()))
                        .isEqualTo(serving);
                assertThat(replica.metric("zonewarden_certificate_expiry_timestamp_seconds", "certificate=webhook"))
                        .isEqualTo(serving.getNotAfter().toInstant().getEpochSecond());
            }
            installation.register(replicas.get(0).url(), "");
            eventually(() -> assertThat(bundles(plane)).containsOnly(first.trusted()));
            eventually(() -> assertThat(Handshakes.apiServerCall(plane, replicas.get(0), first.trusted()))
                    .contains(Handshakes.ANSWERED));

            plane.kubectl("delete", "secret", SECRET.name(), "-n", SECRET.namespace());
            awaitAnotherCertificateThatIsAlwaysTrusted(plane, replicas, serving);
            assertThat(stored(plane).trusted())
                    .hasSize(2)
                    .endsWith(first.trusted().get(0));
            for (Service replica : replicas) {
                assertThat(replica.log()).doesNotContain("PRIVATE KEY");
                assertThat(replica.metric("zonewarden_certificate_stale")).isZero();
            }
        }
    }

    /** A failed handshake is no assertion error, so it ends the wait at once. */
    private static void awaitAnotherCertificateThatIsAlwaysTrusted(
            ControlPlane plane, List<Service> replicas, X509Certificate before) {
        eventually(() -> {
            for (List<X509Certificate> bundle : bundles(plane)) {
                for (Service replica : replicas) {
                    assertThat(Handshakes.served(replica.webhookPort(), bundle)).isNotEqualTo(before);
                }
            }
        });
    }

    private static SelfIssuedCertificates stored(ControlPlane plane) {
        return read(plane.api().get(Resource.SECRETS.at(SECRET)).orElseThrow());
    }

    static SelfIssuedCertificates read(JsonNode secret) {
        return SecretFormat.read(secret, problem -> {
            throw new AssertionError(problem);
        });
    }

    static List<List<X509Certificate>> bundles(ControlPlane plane) {
        return WebhookConfigurations.KINDS.stream()
                .map(kind -> plane.api()
                        .get(kind.at(Key.clusterScoped("zonewarden")))
                        .orElseThrow())
                .flatMap(registration -> registration.path("webhooks").valueStream())
                .map(webhook -> Json.text(webhook.at("/clientConfig/caBundle")))
                .distinct()
                .map(bundle -> bundle.isEmpty()
                        ? List.<X509Certificate>of()
                        : Pem.decode("caBundle", Base64.getDecoder().decode(bundle))
                                .certificates())
                .toList();
    }
}
