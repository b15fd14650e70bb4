package io.zonewarden.packaging;

import static io.zonewarden.testing.Installation.NAMESPACE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the chart and the kustomize install equal. */
class ChartTest {
    private static final Map<String, String> VALUES_OF_COMPONENT =
            Map.of("host-network", "hostNetwork: true", "port-10250", "webhookPort: 10250");
    private static final Map<String, String> VALUES_OF_OVERLAY = Map.of(
            "audit",
            "mode: Audit",
            "assign",
            "mode: Assign",
            "new-pools",
            "mode: NewPools",
            "fail-closed",
            "failClosed: true");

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

        assertThat(Stream.concat(
                        values.path("components").propertyStream().map(Map.Entry::getKey),
                        VALUES_OF_COMPONENT.keySet().stream()))
                .containsExactlyInAnyOrderElementsOf(components());
    }

    @ParameterizedTest
    @MethodSource("components")
    void aValueEqualsItsComponent(String component) throws IOException {
        assertSameObjects(render(valuesOf(component)), Installation.render(scratch, component));
    }

    @Test
    void componentsCombine() throws IOException {
        String[] all = combinable().toArray(String[]::new);

        assertSameObjects(render(valuesOf(all)), Installation.render(scratch, all));
    }

    @ParameterizedTest
    @MethodSource("overlays")
    void aValueEqualsItsOverlay(String overlay) {
        assertThat(VALUES_OF_OVERLAY).containsKey(overlay);

        assertSameObjects(render(VALUES_OF_OVERLAY.get(overlay)), Kustomize.render(Path.of("k8s/overlays", overlay)));
    }

    @Test
    void overridesEqualAPrefixAndANamespace() throws IOException {
        String[] all = combinable().toArray(String[]::new);
        Path overlay = Kustomize.overlay(scratch, Kustomize.K8S, "{namePrefix: a-, namespace: other}", all);
        List<JsonNode> kustomized = Kustomize.render(overlay);

        assertThat(kustomized.toString()).doesNotContain(NAMESPACE);
        assertSameObjects(
                render("fullnameOverride: a-zonewarden\nnamespaceOverride: other\n" + valuesOf(all)), kustomized);
    }

    /** Flux drops symbolic links, so the chart holds copies. */
    @Test
    void theChartsFilesAreCopies() throws IOException {
        for (String crd : namesIn("k8s/crds")) {
            if (crd.endsWith(".yaml")) {
                assertThat(Path.of(Helm.CHART, "files/crds", crd))
                        .as("run: cp k8s/crds/*.yaml k8s/chart/files/crds/")
                        .hasSameTextualContentAs(Path.of("k8s/crds", crd));
            }
        }
        assertThat(Path.of(Helm.CHART, "files/alerts.yaml"))
                .as("run: cp k8s/components/monitoring/alerts.yaml k8s/chart/files/")
                .hasSameTextualContentAs(Path.of("k8s/components/monitoring/alerts.yaml"));
    }

    @Test
    void aCheckoutWithCrlfAndNoLinksGivesTheSameInstall() throws IOException {
        try (Stream<Path> paths = Files.walk(Kustomize.K8S)) {
            for (Path file : paths.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS))
                    .toList()) {
                Path copy = scratch.resolve(file);
                Files.createDirectories(copy.getParent());
                Files.writeString(copy, Files.readString(file).replaceAll("\r?\n", "\r\n"));
            }
        }
        String[] all = combinable().toArray(String[]::new);
        Map<String, JsonNode> chart = Helm.render(scratch.resolve(Helm.CHART).toString(), NAMESPACE, valuesOf(all));

        assertThat(chart).isEqualTo(render(valuesOf(all)));
        assertSameObjects(chart, Kustomize.render(Kustomize.overlay(scratch, scratch.resolve("k8s"), "{}", all)));
    }

    /** ClusterctlIT shows what these labels do, where clusterctl is at hand. */
    @Test
    void clusterctlMovesBothKindsOfPolicy() throws IOException {
        for (String kind : List.of("placementpolicies", "fleetpolicies")) {
            JsonNode crd = Yaml.documents(Files.readString(Path.of("k8s/crds", kind + ".yaml")))
                    .get(0);

            assertThat(Json.stringMap(crd.at("/metadata/labels")))
                    .containsKeys("clusterctl.cluster.x-k8s.io", "clusterctl.cluster.x-k8s.io/move");
        }
    }

    @Test
    @Tag("upgrade")
    void theReleasedValuesGiveTheDefaultInstallInTheReleasedMode() throws IOException {
        assertThat(render(Files.readString(Kustomize.released().resolve("chart/values.yaml"))))
                .isEqualTo(render("mode: Assign"));
    }

    private static List<String> combinable() throws IOException {
        return components().stream()
                .filter(name -> !List.of("own-certificate", "port-10250").contains(name))
                .toList();
    }

    private static String valuesOf(String... components) {
        ObjectNode switches = Json.object();
        StringBuilder values = new StringBuilder();
        for (String component : components) {
            if (VALUES_OF_COMPONENT.containsKey(component)) {
                values.append(VALUES_OF_COMPONENT.get(component)).append('\n');
            } else {
                switches.put(component, true);
            }
        }
        return values + "components: " + switches;
    }

    private static Map<String, JsonNode> render(String values) {
        return Helm.render(Helm.CHART, NAMESPACE, values);
    }

    /** The chart differs in two ways only: it has no Namespace, and it marks the CRDs to outlive it. */
    private static void assertSameObjects(Map<String, JsonNode> chart, List<JsonNode> kustomized) {
        Map<String, JsonNode> expected = Helm.byKindAndName(kustomized);
        expected.keySet().removeIf(id -> id.startsWith("Namespace/"));
        assertThat(chart).containsOnlyKeys(expected.keySet());
        expected.forEach((id, object) -> {
            if (id.startsWith("CustomResourceDefinition/")) {
                ObjectNode annotations = object.withObject("/metadata/annotations");
                annotations.put("helm.sh/resource-policy", "keep");
            }
            assertThat(normalized(chart.get(id))).as(id).isEqualTo(normalized(object));
        });
    }

    /** kustomize puts a patch's items first, and adds blank lines to folded CEL expressions. Neither means anything. */
    private static JsonNode normalized(JsonNode object) {
        for (String list : List.of("env", "ports", "volumeMounts", "volumes", "webhooks")) {
            for (JsonNode items : object.findValues(list)) {
                if (items instanceof ArrayNode array) {
                    List<JsonNode> sorted = array.valueStream()
                            .sorted(Comparator.comparing(item -> Json.text(item, "name")))
                            .toList();
                    array.removeAll().addAll(sorted);
                }
            }
        }
        for (JsonNode condition : object.findParents("expression")) {
            String expression = condition.path("expression").textValue();
            if (expression != null) {
                ((ObjectNode) condition).put("expression", expression.replaceAll("\n+", "\n"));
            }
        }
        return object;
    }

    private static List<String> namesIn(String parent) throws IOException {
        try (Stream<Path> entries = Files.list(Path.of(parent))) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }
}
