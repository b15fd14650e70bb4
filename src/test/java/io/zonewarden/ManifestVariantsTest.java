package io.zonewarden;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the overlays and the certificate components change in the install. */
class ManifestVariantsTest {
    @TempDir
    Path scratch;

    @Test
    void failClosedChangesEveryMachineAndClusterWebhookAndNothingElse() {
        List<JsonNode> expected = kustomize("k8s");
        List<JsonNode> webhooks = expected.stream()
                .flatMap(object -> object.path("webhooks").valueStream())
                .filter(webhook -> Json.text(webhook, "name").matches(".*(machines|clusters)\\.zonewarden\\.io"))
                .toList();
        assertThat(webhooks)
                .extracting(webhook -> Json.text(webhook, "failurePolicy"))
                .containsOnly("Ignore");
        webhooks.forEach(webhook -> ((ObjectNode) webhook).put("failurePolicy", "Fail"));

        assertThat(parts(kustomize("k8s/overlays/fail-closed"))).containsExactlyInAnyOrderElementsOf(parts(expected));
    }

    @Test
    void auditSetsTheMode() {
        assertThat(named(pod(kustomize("k8s/overlays/audit")).at("/containers/0/env"), "ZONEWARDEN_PLACEMENT_MODE")
                        .path("value")
                        .asText())
                .isEqualTo("Audit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cert-manager", "own-certificate", "client-certificate", "scheduler-extender"})
    void everyPathInAVariableIsOnAMountedVolume(String component) throws IOException {
        JsonNode pod = pod(Installation.render(scratch, component));
        JsonNode container = pod.at("/containers/0");

        assertThat(container.path("env").findValuesAsText("value"))
                .filteredOn(value -> value.startsWith("/"))
                .isNotEmpty()
                .allSatisfy(path -> assertThat(container.path("volumeMounts")).anySatisfy(mount -> {
                    assertThat(Path.of(path)).startsWithRaw(Path.of(Json.text(mount, "mountPath")));
                    assertThat(pod.path("volumes").findValuesAsText("name")).contains(Json.text(mount, "name"));
                }));
    }

    @Test
    void certManagerInjectsTheCaOfTheCertificateThatIsServed() throws IOException {
        List<JsonNode> objects = Installation.render(scratch, "cert-manager");
        JsonNode secret = named(pod(objects).path("volumes"), "tls").at("/secret/secretName");
        JsonNode certificate = objects.stream()
                .filter(object -> object.at("/spec/secretName").equals(secret))
                .findFirst()
                .orElseThrow();

        assertThat(Json.strings(certificate.at("/spec/dnsNames"))).contains("zonewarden.zonewarden-system.svc");
        assertThat(objects)
                .filteredOn(object -> Json.text(object, "kind").endsWith("WebhookConfiguration"))
                .hasSize(2)
                .extracting(object -> Json.text(object.at("/metadata/annotations"), "cert-manager.io/inject-ca-from"))
                .containsOnly(Key.of(certificate).toString());
    }

    /** OpenShift refuses a pod that names its user, and runAsNonRoot then needs a numeric one in the image. */
    @ParameterizedTest
    @ValueSource(strings = {"native/Containerfile", "native/Containerfile.jvm"})
    void theImageNamesTheUserAndThePodDoesNot(String containerfile) {
        JsonNode pod = pod(kustomize("k8s"));

        assertThat(Path.of(containerfile)).content().containsPattern("(?m)^USER [1-9]\\d*:\\d+$");
        assertThat(pod.toString())
                .contains("\"runAsNonRoot\":true")
                .doesNotContain("runAsUser", "runAsGroup", "fsGroup");
    }

    /** InstallScenario looks into the cache itself, but needs a kubelet. */
    @Test
    void theAotCacheIsMadeWithoutMachineCode() {
        assertThat(Path.of("native/Containerfile.jvm"))
                .content()
                .containsSubsequence(
                        "RUN java", "-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching", "-XX:AOTCacheOutput");
    }

    @Test
    void theAutoscalerMayEvictThePod() {
        assertThat(kustomize("k8s"))
                .flatMap(object -> object.findValuesAsText("cluster-autoscaler.kubernetes.io/safe-to-evict"))
                .containsExactly("true");
    }

    /** Webhooks one by one, since a patch may reorder them. */
    private static List<JsonNode> parts(List<JsonNode> objects) {
        return objects.stream()
                .flatMap(object ->
                        object.has("webhooks") ? object.get("webhooks").valueStream() : Stream.of(object))
                .toList();
    }

    private static JsonNode pod(List<JsonNode> objects) {
        return objects.stream()
                .filter(object -> Json.text(object, "kind").equals("Deployment"))
                .findFirst()
                .orElseThrow()
                .at("/spec/template/spec");
    }

    private static JsonNode named(JsonNode list, String name) {
        return list.valueStream()
                .filter(item -> Json.text(item, "name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static List<JsonNode> kustomize(String folder) {
        return Yaml.documents(
                Subprocess.run(List.of(Prerequisites.program("kubectl"), "kustomize", folder), Map.of(), "")
                        .orThrow());
    }
}
