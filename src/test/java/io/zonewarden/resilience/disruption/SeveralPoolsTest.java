package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import io.zonewarden.testing.PoolObjects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two pools of nine, md and other, which share one budget and one Cluster's Events. */
class SeveralPoolsTest {
    private final Simulation prod = new Simulation(1, 9);
    private final StoredObject other = prod.world.addPool("other", 9);

    @BeforeEach
    void settle() {
        prod.settle();
    }

    @ParameterizedTest
    @ValueSource(strings = {"md", "other"})
    void anAuditedPoolSpendsNoBudget(String audited) {
        PoolObjects.annotate(prod.world.pool(audited).edit("/spec/template"), Marks.MODE, "Audit");

        prod.run(2)
                .policy("{outage: {action: Replace, maxDetached: 3}}")
                .zone("b", SimulatedCluster.Zone.DARK)
                .run(5);

        assertThat(prod.world.workers())
                .filteredOn(worker -> worker.view().detached())
                .hasSize(3)
                .noneMatch(worker -> worker.view().deployment().equals(audited));
        assertThat(prod.said).anyMatch(said -> said.startsWith("WouldDetach"));
    }

    @Test
    void poolsThatAnOutageBlocksForDifferentCausesEachGetAnEvent() {
        prod.world.workersOf(prod.pool()).forEach(worker -> worker.annotate(Marks.STAY, "true"));
        PoolObjects.annotate(other.edit("/spec/template"), Marks.DOMAINS, "b");

        prod.run(2)
                .policy("{outage: {action: Replace}}")
                .zone("b", SimulatedCluster.Zone.DARK)
                .run(5);

        assertThat(prod.said)
                .filteredOn(said -> said.startsWith("NotReplaced"))
                .satisfiesExactlyInAnyOrder(
                        said -> assertThat(said).contains("annotated " + Marks.STAY),
                        said -> assertThat(said).contains("no other domain"));
    }

    @Test
    void poolsThatRebalancingLeavesForDifferentCausesEachGetAnEvent() {
        PoolObjects.annotate(prod.pool().edit("/spec/template"), Marks.MODE, "Off");
        other.edit("/spec").put("paused", true);

        prod.run(2)
                .policy("{rebalance: {enabled: true}, domains: [{name: a, weight: 4}]}")
                .run(1);

        assertThat(prod.said)
                .filteredOn(said -> said.startsWith("RebalanceHeld"))
                .satisfiesExactly(
                        said -> assertThat(said).contains("MachineDeployment/md", "placement is Off"),
                        said -> assertThat(said).contains("MachineDeployment/other", "is paused"));
    }
}
