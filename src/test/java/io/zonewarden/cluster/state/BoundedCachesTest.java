package io.zonewarden.cluster.state;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each text and each map of an object is made huge in turn. Its cache refuses the object, or keeps little of it. */
class BoundedCachesTest {
    private static final String HUGE = "x".repeat(250_000);
    private static final int BOUND = 20_000;

    /** The API server bounds these itself. */
    private static final Set<String> BOUNDED =
            Set.of("/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/metadata/uid");

    private static final String MACHINE = """
            metadata:
              labels: {cluster.x-k8s.io/deployment-name: md}
              annotations: {zonewarden.io/note: x, zonewarden.io/detached: x, zonewarden.io/observed-zone: x, cluster.x-k8s.io/paused: x}
              ownerReferences: [{kind: MachineSet, name: set, uid: u, controller: true}]
            spec: {clusterName: c, failureDomain: "", providerID: "aws:///a/i", version: v1, infrastructureRef: {apiGroup: g, kind: K, name: n}}
            status: {nodeRef: {name: n}, failureDomain: "", conditions: [{type: InfrastructureReady, status: "False", reason: r, message: m}]}
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Machine           | {}
            MachineSet        | {status: {conditions: [{type: MachinesCreated, status: 'False', reason: r, message: m}]}}
            MachineDeployment | {status: {conditions: [{type: Available, status: 'False', reason: r, message: m}]}}
            Cluster           | {status: {failureDomains: [{name: a, attributes: {k: v}}], conditions: [{type: SufficientNodes, status: 'False', reason: r, message: m}]}}
            PlacementPolicy   | {spec: {domains: [{name: a, until: x}]}}
            FleetPolicy       | {spec: {clusterSelector: {matchLabels: {k: v}}}, status: {out: a}}
            Namespace         | {}
            ConfigMap         | {}
            """)
    void aCacheKeepsLittleOfAnyObject(String kind, String fields) {
        ObjectNode object = yaml(MACHINE).put("kind", kind).put("apiVersion", "cluster.x-k8s.io/v1beta2");
        object.withObject("/spec").set("template", yaml(MACHINE));
        object.setAll(yaml(fields));
        object.withObject("/metadata").put("name", "n");
        Cache<?> cache = new Caches(new FakeClock()).of(kind);
        cache.put(object);
        assertThat(cache.values()).hasSize(1);

        inflations(object).forEach((what, inflated) -> {
            try {
                cache.put(inflated);
            } catch (IllegalArgumentException refused) {
                assertThat(refused).as(what).hasMessageContaining("is larger than");
            }
            assertThat(cache.values().toString().length()).as(what).isLessThan(BOUND);
        });
    }

    @Test
    void aMachineKeepsEveryAnnotationThatWeRead() {
        List<String> read = List.of(
                Marks.MODE,
                Marks.DOMAINS,
                Marks.STAY,
                Marks.RESERVATION,
                Marks.STEERED_FROM,
                Marks.DETACHED,
                Marks.OBSERVED_ZONE);
        ObjectNode machine = Json.object();
        read.forEach(name -> PoolObjects.annotate(machine, name, "x"));

        assertThat(Machine.of(PoolObjects.annotate(machine, "zonewarden.io/note", HUGE))
                        .annotations())
                .containsOnlyKeys(read);
    }

    private static Map<String, ObjectNode> inflations(ObjectNode object) {
        Map<String, ObjectNode> all = new TreeMap<>();
        visit(object, JsonPointer.empty(), (at, node) -> {
            ObjectNode copy = object.deepCopy();
            if (node.isTextual()
                    && !BOUNDED.contains(at.toString())
                    && copy.at(at.head()) instanceof ObjectNode parent) {
                parent.put(at.last().getMatchingProperty(), node.textValue().replace("/a/", "/" + HUGE + "/") + HUGE);
            } else if (copy.at(at) instanceof ObjectNode map) {
                IntStream.range(0, 10_000).forEach(i -> map.put("zonewarden.io/" + i, "x"));
            }
            all.put(at.toString(), copy);
        });
        return all;
    }

    private static void visit(JsonNode node, JsonPointer at, BiConsumer<JsonPointer, JsonNode> visitor) {
        visitor.accept(at, node);
        node.forEachEntry((name, value) -> visit(value, at.appendProperty(name), visitor));
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            visit(node.get(i), at.appendIndex(i), visitor);
        }
    }
}
