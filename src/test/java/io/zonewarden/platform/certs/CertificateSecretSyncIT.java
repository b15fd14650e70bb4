package io.zonewarden.platform.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races and damage, against a real API server. */
class CertificateSecretSyncIT {
    private static final Key KEY = new Key("default", SecretFormat.NAME);

    @AutoClose
    private static ControlPlane plane;

    private final List<SelfIssuedCertificates> served = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        plane = ControlPlane.shared();
    }

    @BeforeEach
    void clear() {
        plane.kubectl("delete", "secret", KEY.name(), "--ignore-not-found");
    }

    @Test
    void oneReplicaWinsTheFirstIssueAndARenewal() {
        race(Duration.ZERO);
        assertThat(served).hasSizeGreaterThanOrEqualTo(8).containsOnly(stored());
        SelfIssuedCertificates first = served.get(0);
        served.clear();

        race(Duration.ofDays(70));
        assertThat(served).hasSizeGreaterThanOrEqualTo(8).containsOnly(stored()).doesNotContain(first);
    }

    @Test
    void restoresTheCaBundleUnlessItIsCertManagersAndOtherwiseWritesNothing() throws Exception {
        List<JsonNode> registrations = Installation.render(plane.directory()).stream()
                .filter(object -> Json.text(object, "kind").endsWith("WebhookConfiguration"))
                .toList();
        // With no rules, the API server never calls them.
        registrations.forEach(
                object -> object.findParents("rules").forEach(webhook -> ((ObjectNode) webhook).remove("rules")));
        plane.apply(registrations);
        plane.kubectl("annotate", "mutatingwebhookconfiguration", "zonewarden", "cert-manager.io/inject-ca-from=a/b");
        CertificateSecretSync keeper = keeper(Duration.ZERO);
        keeper.sync();
        assertThat(SelfIssuedIT.bundles(plane)).containsExactly(List.of(), stored().trusted());

        JsonNode before = secret();
        WebhookConfigurations published = WebhookConfigurations.read(plane.api(), InstallName.DEFAULT);
        keeper.sync();
        assertThat(secret()).isEqualTo(before);
        assertThat(published.publish(stored().trusted())).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ca.crt", "ca.key", "tls.crt", "tls.key"})
    void mendsADamagedEntryAndStaysTrusted(String entry) {
        CertificateSecretSync keeper = keeper(Duration.ZERO);
        keeper.sync();
        patch("{\"data\": {\"" + entry + "\": \"b29wcw==\"}}");
        keeper.sync();

        assertThat(served.get(1)).isEqualTo(stored());
        assertThat(stored().trusted()).containsAll(served.get(0).trusted());
        assertThat(stored().serving().orElseThrow().certificate().getIssuerX500Principal())
                .isEqualTo(served.get(0).trusted().get(0).getSubjectX500Principal());
    }

    @Test
    void readsButNeverWritesALaterFormat() {
        keeper(Duration.ZERO).sync();
        JsonNode later = patch("{\"metadata\": {\"annotations\": {\"zonewarden.io/format\": \"2\"}}}");
        keeper(Duration.ofDays(70)).sync();
        assertThat(secret()).isEqualTo(later);
        assertThat(served).hasSize(2).containsOnly(stored());

        JsonNode unreadable = patch("{\"data\": {\"tls.key\": null}}");
        assertThatThrownBy(keeper(Duration.ZERO)::sync).hasMessageContaining("the format of another release");
        assertThat(secret()).isEqualTo(unreadable);
    }

    private void race(Duration ahead) {
        ExecutorService replicas = Executors.newFixedThreadPool(8);
        Stream.generate(() -> CompletableFuture.runAsync(() -> keepUntilNoConflict(keeper(ahead)), replicas))
                .limit(8)
                .toList()
                .forEach(CompletableFuture::join);
        replicas.shutdown();
    }

    private void keepUntilNoConflict(CertificateSecretSync keeper) {
        int attempts = 0;
        while (true) {
            try {
                keeper.sync();
                return;
            } catch (ApiException e) {
                if (!e.isConflict() || ++attempts > 5) {
                    throw e;
                }
            }
        }
    }

    private CertificateSecretSync keeper(Duration ahead) {
        return new CertificateSecretSync(
                plane.api(),
                KEY.namespace(),
                InstallName.DEFAULT,
                List.of(SubjectAltNames.parse("a")),
                Clock.offset(Clock.systemUTC(), ahead),
                served::add);
    }

    private static JsonNode patch(String patch) {
        return plane.api().mergePatch(Resource.SECRETS.at(KEY), Json.parse(patch));
    }

    private static JsonNode secret() {
        return plane.api().get(Resource.SECRETS.at(KEY)).orElseThrow();
    }

    private static SelfIssuedCertificates stored() {
        return SelfIssuedIT.read(secret());
    }
}
