package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.simulation.MachineWrite.Verb;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Machine that is annotated to stay is not deleted, whatever detached it or its neighbours. */
class StayTest {
    private final Simulation prod = new Simulation(1, 9);

    @Test
    void aDeadOriginalThatMustStayOutlastsKeepFor() {
        prod.policy("{outage: {action: Replace}}").zone("b", DARK).run(10);
        SimulatedMachine kept = prod.workersIn("b").get(0);
        kept.annotate(Marks.STAY, "true");

        prod.policy("{outage: {action: Replace, keepFor: 20m}}").run(30);

        assertThat(prod.workersIn("b"))
                .filteredOn(machine -> !machine.deleting())
                .containsExactly(kept);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept"));
    }

    @Test
    void aMemberThatMustStayAndIsSlowToComeBackIsNotSwappedAway() {
        SimulatedMachine slow = prod.workersIn("b").get(0);
        slow.annotate(Marks.STAY, "true");
        prod.policy("{outage: {action: Replace}}").zone("b", DARK).run(10);
        slow.terminated = true;

        assertThat(prod.zone("b", OK).run(30).world.workers()).contains(slow);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept: Machine " + slow.name()));

        slow.terminated = false;
        assertThat(prod.settle().world.workers()).contains(slow);
    }

    @ParameterizedTest
    @CsvSource({"false, false, 1", "true, false, 0", "false, true, 0"})
    void aRetryThatWasBrokenOffDeletesNothingThatMustStayOrCannotBeSeen(boolean stays, boolean unseen, int deletions) {
        SimulatedMachine machine = prod.workersIn("b").get(0);
        ClusterState before = prod.state();
        Detachment retry =
                Detachment.from(before.sets().all().get(0), Detachment.Cause.FAILED_LAUNCH, "", before.now());
        MergePatch.apply(
                machine.edit(""),
                new Action.Detach(Machine.of(machine.json), retry, Map.of(Marks.STAY, String.valueOf(stays)))
                        .patch(machine.json, before.cluster()));
        machine.edit("/status").removeAll();
        prod.world.machines().stream()
                .filter(other -> unseen && other.hasNode())
                .forEach(other -> other.set("NodeReady", "Unknown", "ConnectionDown", before.now()));

        prod.policy("{outage: {action: Replace}}").reconcile();

        assertThat(prod.verbs()).filteredOn(Verb.DELETE::equals).hasSize(deletions);
    }

    @Test
    void aMachineThatMustStayOutlivesARolloutInMidMoveAndHoldsUpNoOther() {
        prod.world.brokenTemplates.add("md");
        SimulatedMachine moving = prod.policy("{domains: [{name: c, drain: true}]}").run(2).world.workers().stream()
                .filter(worker -> worker.view().detached())
                .findFirst()
                .orElseThrow();
        prod.rollOut();
        prod.world.brokenTemplates.clear();
        moving.annotate(Marks.STAY, "true");

        assertThat(prod.run(60).world.workers()).contains(moving).hasSize(10);
        assertThat(Budget.movesLeft(prod.state(), "")).isOne();
    }
}
