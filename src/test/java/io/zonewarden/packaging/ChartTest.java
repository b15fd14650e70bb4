package io.zonewarden.packaging;

import static io.zonewarden.testing.Installation.NAMESPACE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ChartTest {
    private static final Map<String, String> VALUES_OF_OVERLAY =
            Map.of("audit", "mode: Audit", "fail-closed", "failClosed: true");

    @TempDir
    Path scratch;

    static List<String> components() throws IOException {
        return namesIn("k8s/components");
    }

    static List<String> overlays() throws IOException {
        return namesIn("k8s/overlays");
    }

    @Test
    void thePackagedChartEqualsTheDefaultInstall() throws IOException {
        Helm.run("", "package", Helm.CHART, "--destination", scratch.toString()).orThrow();
        Path chart = scratch.resolve(namesIn(scratch.toString()).get(0));

        assertSameObjects(Helm.render(chart.toString(), NAMESPACE, ""), Installation.render(scratch));
    }

    @Test
    void everyComponentHasAValue() throws IOException {
        JsonNode values = yaml(Files.readString(Path.of(Helm.CHART, "values.yaml")));

        assertThat(values.path("components").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(components());
    }

    @ParameterizedTest
    @MethodSource("components")
    void aValueEqualsItsComponent(String component) throws IOException {
        assertSameObjects(render("components: {" + component + ": true}"), Installation.render(scratch, component));
    }

    @Test
    void componentsCombine() throws IOException {
        List<String> all = components().stream()
                .filter(name -> !name.equals("own-certificate"))
                .toList();
        String values = all.stream().collect(Collectors.joining(": true, ", "components: {", ": true}"));

        assertSameObjects(render(values), Installation.render(scratch, all.toArray(String[]::new)));
    }

    @ParameterizedTest
    @MethodSource("overlays")
    void aValueEqualsItsOverlay(String overlay) {
        assertThat(VALUES_OF_OVERLAY).containsKey(overlay);
        List<String> kustomize = List.of(Prerequisites.program("kubectl"), "kustomize", "k8s/overlays/" + overlay);

        assertSameObjects(
                render(VALUES_OF_OVERLAY.get(overlay)),
                Yaml.documents(Subprocess.run(kustomize, Map.of(), "").orThrow()));
    }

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
    @CsvSource(delimiter = '|', textBlock = """
            mode: Enforce                                           | Audit
            replicaCount: 3                                         | replicaCount
            components: {zonalPools: true}                          | components/zonalPools has no kustomization
            components: {cert-manager: true, own-certificate: true} | choose one
            """)
    void aBadValueIsRefused(String values, String message) {
        Subprocess.Result result = Helm.template(Helm.CHART, NAMESPACE, values);

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.err()).contains(message);
    }

    private static Map<String, JsonNode> render(String values) {
        return Helm.render(Helm.CHART, NAMESPACE, values);
    }

    /** The chart differs in two ways only: it has no Namespace, and it marks the CRDs to outlive it. */
    private static void assertSameObjects(Map<String, JsonNode> chart, List<JsonNode> kustomized) {
        Map<String, JsonNode> expected = Helm.byKindAndName(kustomized);
        expected.remove("Namespace/" + NAMESPACE);
        assertThat(chart).containsOnlyKeys(expected.keySet());
        expected.forEach((id, object) -> {
            if (id.startsWith("CustomResourceDefinition/")) {
                ObjectNode annotations = object.withObject("/metadata/annotations");
                annotations.put("helm.sh/resource-policy", "keep");
            }
            assertThat(withoutBlankLines(chart.get(id))).as(id).isEqualTo(withoutBlankLines(object));
        });
    }

    /** kustomize adds blank lines to folded CEL expressions, where they mean nothing. */
    private static JsonNode withoutBlankLines(JsonNode object) {
        for (JsonNode condition : object.findParents("expression")) {
            String expression = condition.path("expression").textValue();
            if (expression != null) {
                ((ObjectNode) condition).put("expression", expression.replaceAll("\n+", "\n"));
            }
        }
        return object;
    }

    private static void assertHasFields(JsonNode object, String fields) {
        assertThat(object.properties()).containsAll(yaml(fields).properties());
    }

    private static List<String> namesIn(String parent) throws IOException {
        try (Stream<Path> entries = Files.list(Path.of(parent))) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }
}
