package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChildManifestTest {
    private final ObjectNode pool = ZonalPools.ofMachines("p", "clusterName: prod");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cluster.x-k8s.io/deployment-name",
                "cluster.x-k8s.io/set-name",
                "machine-template-hash",
                "topology.cluster.x-k8s.io/owned",
                "topology.cluster.x-k8s.io/deployment-name"
            })
    void aPastedLabelThatClusterApiManagesIsDropped(String label) {
        ObjectNode clean = manifest();

        ChildManifest.LABELS.forEach(
                labels -> pool.withObject("/spec/template" + labels).put(label, "old"));
        pool.withArray("/spec/template/spec/selector/matchExpressions")
                .add(yaml("{key: %s, operator: In, values: [old]}", label));

        assertThat(manifest().path("spec")).isEqualTo(clean.path("spec"));
        assertThat(manifest().at("/metadata/labels")).isEqualTo(clean.at("/metadata/labels"));
    }

    @Test
    void aMachineDeploymentKeepsItsSelectorAndTheLabelsThatItSelectsBy() {
        ObjectNode stored = manifest();
        stored.withObject("/spec").set("selector", yaml("{matchLabels: {tier: old}}"));
        stored.withObject("/spec/template/metadata/labels").put("tier", "old");
        pool.withObject("/spec/template/spec/selector/matchLabels").put("tier", "new");
        pool.withObject("/spec/template/spec/template/metadata/labels")
                .put("tier", "new")
                .put("team", "x");

        ObjectNode wanted =
                ChildManifest.of(new ZonalPool(pool), ZonalPools.open("a"), Optional.of(new Child(stored)), 1);

        assertThat(wanted.at("/spec/selector")).isEqualTo(stored.at("/spec/selector"));
        assertThat(Json.stringMap(wanted.at("/spec/template/metadata/labels")))
                .containsEntry("tier", "old")
                .containsEntry("team", "x");
    }

    @Test
    void aRolloutIsBarredWhereItWouldCreateOrDeleteMachinesThatShouldNotBe() {
        Child occupied = new Child(manifest());
        PoolDomain.Memory vanished = new PoolDomain.Memory(Optional.of(Instant.EPOCH), Optional.empty());

        assertThat(new PoolDomain("a", "a", 1, PoolDomain.State.VANISHED, vanished).barsRollout(occupied))
                .isTrue();
        assertThat(Stream.of(PoolDomain.State.values())
                        .filter(state ->
                                new PoolDomain("a", "a", 1, state, PoolDomain.Memory.NONE).barsRollout(occupied)))
                .containsExactly(
                        PoolDomain.State.DRAINED,
                        PoolDomain.State.OUT,
                        PoolDomain.State.ABANDONED,
                        PoolDomain.State.PROBING);
    }

    @Test
    void theZoneJoinsTheTemplatesNodeLabelsInPlaceOfAPastedOne() {
        pool.withObject("/spec/template/metadata/annotations")
                .put(Autoscaling.NODE_LABELS, "gpu=true, topology.kubernetes.io/zone=old,");

        assertThat(Json.text(manifest().at("/metadata/annotations"), Autoscaling.NODE_LABELS))
                .isEqualTo("gpu=true,topology.kubernetes.io/zone=a");
    }

    private ObjectNode manifest() {
        return ZonalPools.manifest(new ZonalPool(pool), "a", 1);
    }
}
