package io.zonewarden.packaging;

import static io.zonewarden.testing.Installation.NAMESPACE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The values that have no counterpart in the kustomize install. */
class ChartValuesTest {
    @Test
    void theNamespaceIsTheReleasesEvenIfItLooksLikeANumber() {
        Map<String, JsonNode> objects = Helm.render(Helm.CHART, "123", "components: {cert-manager: true}");

        assertThat(objects.toString())
                .doesNotContain(NAMESPACE)
                .contains("\"zonewarden.123.svc\"", "\"123/zonewarden\"", "[\"123\",\"kube-system\"]");
        assertThat(objects.get("Deployment/zonewarden")
                        .at("/metadata/namespace")
                        .textValue())
                .isEqualTo("123");
    }

    @Test
    void valuesReachTheDeployment() {
        Map<String, JsonNode> objects = render("""
                image: {repository: registry.example/zw, tag: "2", pullPolicy: Always}
                imagePullSecrets: [{name: pull}]
                replicas: 3
                mode: Off
                extraEnv: [{name: ZONEWARDEN_ZONAL_POOLS, valueFrom: {configMapKeyRef: {name: a, key: b}}}]
                resources: {limits: {memory: 1Gi}}
                nodeSelector: {role: infra}
                tolerations: [{operator: Exists}]
                affinity: {nodeAffinity: {}}
                priorityClassName: high
                podAnnotations: {team: platform}
                crds: false
                components: {zonal-pools: true}
                """);
        JsonNode spec = objects.get("Deployment/zonewarden").path("spec");

        assertThat(objects.keySet()).noneMatch(id -> id.startsWith("CustomResourceDefinition/"));
        assertHasFields(spec, "replicas: 3");
        assertHasFields(spec.at("/template/metadata/annotations"), "{team: platform, prometheus.io/scrape: 'true'}");
        assertHasFields(spec.at("/template/spec"), """
                imagePullSecrets: [{name: pull}]
                nodeSelector: {role: infra}
                tolerations: [{operator: Exists}]
                affinity: {nodeAffinity: {}}
                priorityClassName: high
                """);
        assertHasFields(spec.at("/template/spec/containers/0"), """
                image: registry.example/zw:2
                imagePullPolicy: Always
                resources: {limits: {memory: 1Gi}}
                """);
        assertThat(spec.at("/template/spec/containers/0/env"))
                .contains(
                        yaml("{name: ZONEWARDEN_PLACEMENT_MODE, value: 'Off'}"),
                        yaml("{name: ZONEWARDEN_ZONAL_POOLS, valueFrom: {configMapKeyRef: {name: a, key: b}}}"))
                .doesNotContain(yaml("{name: ZONEWARDEN_ZONAL_POOLS, value: 'true'}"));
    }

    @Test
    void aDigestBeatsTheTag() {
        String digest = "sha256:" + "0".repeat(64);
        JsonNode deployment =
                render("image: {tag: a, digest: '" + digest + "'}").get("Deployment/zonewarden");

        assertHasFields(deployment.at("/spec/template/spec/containers/0"), "image: zonewarden@" + digest);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            mode: Enforce                                           | Audit
            replicaCount: 3                                         | replicaCount
            components: {zonalPools: true}                          | components.zonalPools is unknown: use cert-manager
            components: {cert-manager: true, own-certificate: true} | choose one
            {hostNetwork: true, webhookPort: 10250}                 | the kubelet's
            fullnameOverride: Zone_Warden                           | fullnameOverride
            """)
    void aBadValueIsRefused(String values, String message) {
        Subprocess.Result result = Helm.template(Helm.CHART, NAMESPACE, values);

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.err()).contains(message);
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "1.5, 1.5", "20260101, 20260101", "'\"1.10\"', 1.10"})
    void aTagMayBeANumber(String written, String tag) {
        assertHasFields(pod("image: {tag: " + written + "}").at("/containers/0"), "image: zonewarden:" + tag);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "null"})
    void thePriorityClassCanBeClearedWithItsQuota(String value) {
        Map<String, JsonNode> objects = render("priorityClassName: " + value);

        assertThat(objects).doesNotContainKey("ResourceQuota/zonewarden");
        assertThat(objects.get("Deployment/zonewarden").findValues("priorityClassName"))
                .isEmpty();
    }

    @Test
    void theQuotaFollowsASystemClass() {
        JsonNode quota = render("priorityClassName: system-node-critical").get("ResourceQuota/zonewarden");

        assertHasFields(quota.at("/spec/scopeSelector/matchExpressions/0"), "values: [system-node-critical]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{webhookPort: 9000, metricsPort: 9001}",
                "extraEnv: [{name: ZONEWARDEN_WEBHOOK_PORT, value: '9000'},"
                        + " {name: ZONEWARDEN_METRICS_PORT, value: '9001'}]"
            })
    void aPortMovesEverywhereAtOnce(String values) {
        JsonNode template = render(values).get("Deployment/zonewarden").at("/spec/template");

        assertThat(template.findValuesAsText("containerPort")).containsExactly("9000", "9001");
        assertThat(template.at("/spec/containers/0/env"))
                .containsOnlyOnce(
                        yaml("{name: ZONEWARDEN_WEBHOOK_PORT, value: '9000'}"),
                        yaml("{name: ZONEWARDEN_METRICS_PORT, value: '9001'}"));
        assertHasFields(template.at("/metadata/annotations"), "prometheus.io/port: '9001'");
    }

    @Test
    void labelsAreAddedAndNoSelectorChanges() {
        Map<String, JsonNode> objects = render("""
                commonLabels: {team: "yes", app.kubernetes.io/name: other}
                podLabels: {tier: "1", app.kubernetes.io/name: other}
                components: {cert-manager: true, monitoring: true, scheduler-extender: true, zonal-pools: true}
                """);
        JsonNode spec = objects.get("Deployment/zonewarden").path("spec");

        assertThat(objects.values())
                .allSatisfy(object -> assertHasFields(
                        object.at("/metadata/labels"), "{team: 'yes', app.kubernetes.io/name: zonewarden}"));
        assertThat(spec.at("/template/metadata/labels"))
                .isEqualTo(yaml("{team: 'yes', tier: '1', app.kubernetes.io/name: zonewarden}"));
        assertThat(spec.at("/selector/matchLabels")).isEqualTo(yaml("app.kubernetes.io/name: zonewarden"));
    }

    @Test
    void nameOverrideChangesTheNamesAndTheLabel() {
        Map<String, JsonNode> objects = render("{nameOverride: warden, components: {monitoring: true}}");

        assertThat(objects.keySet())
                .allMatch(id -> id.matches("CustomResourceDefinition/.*|\\w+/warden(-workload-clusters)?"));
        assertThat(Json.array().addAll(objects.values()).findValuesAsText("app.kubernetes.io/name"))
                .containsOnly("warden");
    }

    @Test
    void podSecurityContextAddsToTheRestrictedOne() {
        assertThat(pod("podSecurityContext: {runAsUser: 1000850000}").path("securityContext"))
                .isEqualTo(yaml("{runAsUser: 1000850000, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}"));
    }

    @Test
    void aSubchartCanHaveANamespaceOfItsOwn(@TempDir Path parent) throws IOException {
        Files.writeString(parent.resolve("Chart.yaml"), "{apiVersion: v2, name: platform, version: 1.0.0}");
        Helm.run("", "package", Helm.CHART, "--destination=" + parent.resolve("charts"))
                .orThrow();

        assertThat(Helm.render(parent.toString(), "platform", "zonewarden: {namespaceOverride: " + NAMESPACE + "}"))
                .isEqualTo(render(""));
    }

    @ParameterizedTest
    @CsvSource({
        "default, '', true",
        "platform, '', true",
        "zonewarden-system, '', false",
        "default, 'namespaceOverride: zonewarden-system', false"
    })
    void aSharedNamespaceIsWarnedAbout(String namespace, String values, boolean warned) {
        String printed = Helm.run(values, "install", "z", Helm.CHART, "--dry-run=client", "-n", namespace, "--values=-")
                .orThrow();

        assertThat(printed.contains("WARNING: the namespace " + namespace + " looks shared"))
                .isEqualTo(warned);
    }

    @ParameterizedTest
    @CsvSource({"1.29.9, false", "1.30.4-gke.1348000, true"})
    void itNeedsKubernetes130(String version, boolean renders) {
        Subprocess.Result result = Helm.run("", "template", Helm.CHART, "--kube-version=" + version);

        assertThat(result.exitCode() == 0).as(result.err()).isEqualTo(renders);
    }

    private static JsonNode pod(String values) {
        return render(values).get("Deployment/zonewarden").at("/spec/template/spec");
    }

    private static Map<String, JsonNode> render(String values) {
        return Helm.render(Helm.CHART, NAMESPACE, values);
    }

    private static void assertHasFields(JsonNode object, String fields) {
        assertThat(object.properties()).containsAll(yaml(fields).properties());
    }
}
