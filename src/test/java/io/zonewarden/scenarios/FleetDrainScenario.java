package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Subprocess;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

@Install(components = "zonal-pools")
class FleetDrainScenario extends Scenario {
    @Test
    void oneCommandDrainsAZoneInThreeClustersUntilItsTimeIsUp() {
        List<WorkloadCluster> selected = List.of(
                inEurope("plain").create(),
                inEurope("classy").fromClusterClass().create(),
                inEurope("zonal").workers(0).create());
        WorkloadCluster other = cluster("other").zones("a", "c").workers(2).create();
        selected.get(2).createPool("pool", "replicas: 3");
        apply("""
                apiVersion: zonewarden.io/v1alpha1
                kind: FleetPolicy
                metadata: {name: %1$s}
                spec:
                  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                  rebalance: {enabled: true, strategy: Surge, minInterval: 1s}
                """.formatted(namespace));
        selected.forEach(cluster -> cluster.expectSettled("1/1/1"));
        List<String> untouched = other.expectSettled("1/1").workerNames();
        List<IntSupplier> lowest =
                selected.stream().map(WorkloadCluster::lowestReady).toList();

        Subprocess.Result drain = drain("--for=1h", "--reason=power work");

        assertThat(drain.orThrow())
                .contains("3 Machines to go in 3 Clusters.")
                .endsWith(expand("No worker is left in $c.\n"));
        assertThat(selected)
                .allSatisfy(cluster ->
                        assertThat(cluster.spread(SeenMachine::isWorker)).endsWith("/0"));
        await(() -> assertThat(events("DomainDrained")).hasSize(3).allMatch(event -> event.contains("(power work)")));

        // The end is brought forward, since no fixed time would suit both a fast machine and a busy one.
        drain("--for=10s", "--no-wait").orThrow();

        selected.forEach(cluster -> cluster.expectSettled("1/1/1"));
        assertThat(events("DomainUncordoned")).hasSize(3).allMatch(event -> event.contains(" until "));
        assertThat(lowest).map(IntSupplier::getAsInt).containsOnly(3);
        assertThat(other.workerNames()).isEqualTo(untouched);
    }

    private ClusterBuilder inEurope(String name) {
        return cluster(name)
                .edit(
                        "Cluster",
                        cluster -> cluster.withObject("/metadata/labels").put("region", "eu"));
    }

    private Subprocess.Result drain(String duration, String option) {
        return cli("drain", "--fleet", "$c", "-l", "region=eu", "-n", namespace, duration, option);
    }
}
