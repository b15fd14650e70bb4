package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Key;
import io.zonewarden.simulation.MachineWrite.Verb;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drains and surge rebalancing. {@link Simulation} checks that no Ready worker goes before its replacement is Ready. */
class SurgeTest {
    private static final String DRAIN = "{domains: [{name: c, drain: true}]}";

    private final Simulation prod = new Simulation(1, 9);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aDrainEmptiesItsDomainWithinMaxConcurrentWhateverTheInterval(int concurrent) {
        prod.policy("{domains: [{name: c, drain: true}], rebalance: {minInterval: 24h, maxConcurrent: %d}}"
                .formatted(concurrent));
        long most = 0;
        for (int minute = 0; minute < 30; minute++) {
            most = Math.max(
                    most,
                    prod.run(1).world.workers().stream()
                            .filter(worker -> worker.view().detached())
                            .count());
        }

        assertThat(most).isEqualTo(concurrent);
        assertThat(prod.settle().ready()).isIn("5/4/0", "4/5/0");
        assertThat(prod.said)
                .anyMatch(said ->
                        said.startsWith("DrainIncomplete") && said.contains("control plane") && said.endsWith("cp-c"));
    }

    @Test
    void aPoolOfOneCanMoveAndSoCanTheDeadMachinesOfADrainedDomain() {
        assertThat(new Simulation(1, 1)
                        .policy("{domains: [{name: a, drain: true}]}")
                        .settle()
                        .ready())
                .isEqualTo("0/1/0");
        assertThat(prod.zone("c", DARK).policy(DRAIN).run(10).ready()).isIn("5/4/0", "4/5/0");
        assertThat(prod.said).noneMatch(said -> said.startsWith("MoveFailed"));
    }

    @Test
    void aReplacementInAFullZoneIsRemovedAndTheNextGoesElsewhere() {
        assertThat(prod.zone("b", FULL).policy(DRAIN).run(60).settle().ready()).isEqualTo("6/3/0");
        assertThat(prod.said).anyMatch(said -> said.startsWith("MoveFailed") && said.contains("b is backed off"));
    }

    @Test
    void aReplacementThatNeverComesGivesTheOldOneBackAndPauses() {
        prod.world.preflightBlocks = true;
        prod.policy(DRAIN).run(40);

        assertThat(prod.verbs()).containsExactly(Verb.DETACH, Verb.GIVE_BACK);
        assertThat(prod.said)
                .anyMatch(said -> said.startsWith("MoveFailed") && said.contains("the control plane is upgrading"));
        prod.world.preflightBlocks = false;
        assertThat(prod.settle().ready()).endsWith("/0");
    }

    @Test
    void aReplacementThatWeDidNotPlaceIsRemoved() {
        prod.world.brokenTemplates.add("md");
        prod.policy(DRAIN).run(2);
        SimulatedMachine replacement = prod.world.workers().get(9);
        replacement.edit("/spec").put("failureDomain", "c");
        replacement.edit("/metadata/annotations").remove(Marks.RESERVATION);

        assertThat(prod.run(5).world.workers()).hasSize(9).doesNotContain(replacement);
    }

    @Test
    void anUncordonInMidMoveGivesTheOldOneBack() {
        prod.world.brokenTemplates.add("md");
        prod.policy(DRAIN).run(2);

        assertThat(prod.policy("{}").settle().ready()).isEqualTo("3/3/3");
    }

    @ParameterizedTest
    @ValueSource(strings = {DRAIN, "{}"})
    void aMoveThatFailsOrIsCalledOffDoesNotRemoveAMachineThatFellSickMeanwhile(String policy) {
        prod.world.brokenTemplates.add("md");
        prod.policy(DRAIN).run(2);
        SimulatedMachine sick = prod.world.workers().get(0);
        sick.terminated = true;
        prod.world.brokenTemplates.clear();

        assertThat(prod.run(2).policy(policy).run(30).world.workers()).contains(sick);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept: Machine " + sick.name()));

        sick.terminated = false;
        assertThat(prod.settle().world.workers()).contains(sick);
    }

    @Test
    void aRunningWorkerOfUnknownZoneMayBeInTheDrainedOne() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", DRAIN, "ab");
        assertThat(states(pool.state(Instant.EPOCH))).isEmpty();

        Capi.in("", pool.machines.get(0));

        assertThat(states(pool.state(Instant.EPOCH))).containsExactly(DrainingMachine.State.UNMOVABLE);
    }

    @Test
    void anOutageElsewhereOrAuditModePausesADrain() {
        prod.zone("b", DARK).run(1).policy(DRAIN).run(30);
        prod.zone("b", OK)
                .policy("{mode: Audit, domains: [{name: c, drain: true}]}")
                .run(30);

        assertThat(prod.writes).isEmpty();
        assertThat(prod.said)
                .anyMatch(said -> said.startsWith("DrainWaiting: The drain waits, as domain b is out"))
                .anyMatch(said -> said.startsWith("WouldDrain"));
    }

    @Test
    void surgeRebalancingEvensOutAndKeepsItsInterval() {
        prod.policy(DRAIN).run(30).settle().policy("{rebalance: {enabled: true, strategy: Surge, minInterval: 1h}}");

        assertThat(prod.run(50).ready()).endsWith("/1");
        assertThat(prod.run(120).ready()).isEqualTo("3/3/3");
    }

    @ParameterizedTest
    @CsvSource({"true, a, Detach", "false, a, ''", "true, '', ''"})
    void aMachineThatWeDidNotPlaceMovesOnlyWhenAskedWhereItsZoneIsKnownAndBySurge(
            boolean asked, String zone, String first) {
        PoolObjects pool = new PoolObjects(
                Capi.LATEST, "p", "{rebalance: {enabled: true, includeUnassigned: %s}}".formatted(asked), "aaa");
        pool.machines.forEach(
                machine -> Capi.in("", machine).withObject("/status").put("failureDomain", zone));

        assertThat(Disruptions.commands(pool.state(Instant.EPOCH)).stream()
                        .flatMap(command -> command.actions().stream())
                        .map(action -> action.getClass().getSimpleName())
                        .findFirst()
                        .orElse(""))
                .isEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource({"false, false, MOVING", "true, false, UNMOVABLE", "false, true, UNMOVABLE"})
    void aZonalPoolDrainsItselfUnlessItsChildIsAutoscaledOrMustStay(
            boolean autoscaled, boolean stays, DrainingMachine.State state) {
        PoolObjects child = new PoolObjects(Capi.LATEST, "p", DRAIN, "cc");
        Capi.LATEST.ownedBy("ZonalPool", "pool", "1", child.deployment);
        if (autoscaled) {
            PoolObjects.annotate(child.deployment, Names.AUTOSCALER_MIN, "1");
        }
        PoolObjects.annotate(child.machines.get(0), Marks.STAY, String.valueOf(stays));

        assertThat(states(child.state(Instant.EPOCH, sibling()))).containsExactly(state, state);
    }

    @Test
    void aPoolWithNoOtherDomainCannotBeMoved() {
        PoolObjects child = new PoolObjects(Capi.LATEST, "p", DRAIN, "c");
        Capi.LATEST.ownedBy("ZonalPool", "pool", "1", child.deployment);
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", DRAIN, "c");
        PoolObjects.annotate(pool.set.withObject("/spec/template"), Marks.DOMAINS, "c");

        assertThat(states(child.state(Instant.EPOCH))).containsExactly(DrainingMachine.State.UNMOVABLE);
        assertThat(states(pool.state(Instant.EPOCH))).containsExactly(DrainingMachine.State.UNMOVABLE);
    }

    @Test
    void aZonalPoolsDrainCountsInTheClustersBudgetFromWhenItShrinks() {
        PoolObjects child = new PoolObjects(Capi.LATEST, "p", DRAIN, "cc");
        Capi.LATEST
                .ownedBy("ZonalPool", "pool", "1", child.deployment)
                .withObject("/spec/template/spec")
                .put("failureDomain", "c");
        assertThat(Budget.movesLeft(child.state(Instant.EPOCH), "another")).isOne();

        child.deployment.withObject("/spec").put("replicas", 1);

        ClusterState shrunk = child.state(Instant.EPOCH);
        assertThat(Budget.movesLeft(shrunk, "another")).isZero();
        assertThat(Budget.movesLeft(shrunk, "pool")).isOne();
        assertThat(Budget.movesLeft(shrunk, "")).isZero();
    }

    private static ObjectNode sibling() {
        return Capi.LATEST.ownedBy(
                "ZonalPool",
                "pool",
                "1",
                Capi.LATEST.scalable("MachineDeployment", new Key("default", "p"), "sibling", 1));
    }

    private static List<DrainingMachine.State> states(ClusterState state) {
        return new Preview(state, Replacements.unchecked())
                .drain("c").stream().map(DrainingMachine::state).toList();
    }
}
