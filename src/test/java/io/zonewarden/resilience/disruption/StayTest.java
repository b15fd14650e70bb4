package io.zonewarden.resilience.disruption;

import static io.zonewarden.resilience.disruption.SimulatedCluster.Zone.DARK;
import static io.zonewarden.resilience.disruption.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Machine that is annotated to stay is not deleted, whatever detached it or its neighbours. */
class StayTest {
    private final Simulation prod = new Simulation(1, 9);

    @Test
    void turningItOffKeepsADeadOriginalThatMustStayAndSaysSo() {
        prod.policy("{outage: {action: Replace}}").zone("b", DARK).run(10);
        SimulatedMachine kept = prod.workersIn("b").get(0);
        kept.edit("/metadata/annotations").put(VictimOrder.STAY, "true");

        prod.policy("{}").run(30);

        assertThat(prod.workersIn("b"))
                .filteredOn(machine -> !machine.deleting())
                .containsExactly(kept);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept"));
    }

    @Test
    void aMemberThatMustStayAndIsSlowToComeBackIsNotSwappedAway() {
        SimulatedMachine slow = prod.workersIn("b").get(0);
        slow.edit("/metadata/annotations").put(VictimOrder.STAY, "true");
        prod.policy("{outage: {action: Replace}}").zone("b", DARK).run(10);
        slow.edit("").put("terminated", true);

        assertThat(prod.zone("b", OK).run(30).world.workers()).contains(slow);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept: Machine " + slow.name()));

        slow.edit("").remove("terminated");
        assertThat(prod.settle().world.workers()).contains(slow);
    }

    @ParameterizedTest
    @CsvSource({"false, false, 1", "true, false, 0", "false, true, 0"})
    void aRetryThatWasBrokenOffDeletesNothingThatMustStayOrCannotBeSeen(boolean stays, boolean unseen, int deletions) {
        SimulatedMachine machine = prod.workersIn("b").get(0);
        ClusterState before = prod.world.snapshot();
        Detachment retry = Detachment.from(before.sets().get(0), Detachment.Cause.FAILED_LAUNCH, before.now());
        machine.mergePatch(new Action.Detach(machine.view(), retry, Map.of(VictimOrder.STAY, String.valueOf(stays)))
                .patch(machine.object, before.cluster()));
        machine.edit("/status").removeAll();
        prod.workersIn("a").get(0).set("NodeReady", "Unknown", unseen ? "ConnectionDown" : "Node", before.now());

        assertThat(new LaunchRetryProposer(Settings.of(new Environment(Map.of())))
                        .propose(prod.world.snapshot(), (any, set) -> Optional.empty())
                        .commands())
                .hasSize(deletions);
    }

    @Test
    void aMachineThatMustStayOutlivesARolloutInMidMoveAndHoldsUpNoOther() {
        prod.world.brokenTemplate = true;
        SimulatedMachine moving = prod.policy("{domains: [{name: c, drain: true}]}").run(2).world.workers().stream()
                .filter(worker -> worker.view().detached())
                .findFirst()
                .orElseThrow();
        prod.world.rollOut();
        prod.world.brokenTemplate = false;
        moving.edit("/metadata/annotations").put(VictimOrder.STAY, "true");

        assertThat(prod.run(60).world.workers()).contains(moving).hasSize(10);
        assertThat(Budget.movesBeside("", prod.world.snapshot())).isZero();
    }
}
