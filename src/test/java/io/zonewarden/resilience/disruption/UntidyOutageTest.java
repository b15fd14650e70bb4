package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import io.zonewarden.testing.Capi;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The variations of an outage, on nine workers at 3/3/3 with a health check. {@link Simulation} checks each deletion's reason. */
class UntidyOutageTest {
    private static final String REPLACE = "{outage: {action: Replace, keepFor: 1h}}";

    private final Simulation prod = new Simulation(1, 9);
    private final List<String> originals = prod.names();

    @BeforeEach
    void addAHealthCheck() {
        prod.world.healthCheck = true;
    }

    @Test
    void deadWorkersWhoseDeletionsHangAreReplacedWithoutAnOutage() {
        prod.scale(21).settle().policy(REPLACE);
        for (SimulatedMachine worker : prod.workersIn("b").subList(0, 2)) {
            worker.terminated = true;
            worker.deletionHangs = true;
        }

        assertThat(prod.run(12).ready()).isEqualTo("7/7/7");
        assertThat(prod.outages()).isEmpty();
        assertThat(prod.policy("{outage: {action: Replace}, domains: [{name: c, drain: true}]}")
                        .run(60)
                        .ready())
                .endsWith("/0");
    }

    @ParameterizedTest
    @CsvSource({"Replace, 1", "Replace, 600", "Hold, 30"})
    void aPolicyThatVanishesDestroysNothing(String action, int minutes) {
        String policy = "{outage: {action: " + action + ", keepFor: 1h}}";
        prod.policy(policy).zone("b", DOWN).run(10).withoutPolicy().run(minutes);

        assertThat(prod.zone("b", OK).run(1).policy(policy).settle().names()).isEqualTo(originals);
    }

    @Test
    void aShorterKeepForOfAnotherPolicyDoesNotTakeOver() {
        prod.world.server.add(yaml("""
                {apiVersion: zonewarden.io/v1alpha1, kind: FleetPolicy, metadata: {name: all},
                 spec: {clusterSelector: {}, outage: {action: Replace, keepFor: 1m}}}"""));

        prod.policy(REPLACE).zone("b", DOWN).run(10).withoutPolicy().run(30);

        assertThat(prod.detached()).isEqualTo("0/3/0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void originalsThatStayDeadWhenTheirZoneIsBackEachHaveTheirKeepFor(boolean oneReturns) {
        prod.policy(REPLACE).zone("b", DOWN).run(10);
        List<SimulatedMachine> dead = prod.workersIn("b").subList(oneReturns ? 1 : 0, 3);
        dead.forEach(worker -> worker.terminated = true);
        prod.zone("b", OK);
        if (!oneReturns) {
            Capi.in("b", prod.world.addPool("pinned", 1).edit("/spec/template"));
        }

        assertThat(prod.run(45).world.workers()).containsAll(dead);
        assertThat(prod.outages().get(0).status().phase()).isEqualTo(OutageStatus.Phase.RECOVERING);

        assertThat(prod.run(30).settle().world.workers()).doesNotContainAnyElementsOf(dead);
        assertThat(prod.world.spread(machine -> machine.view().deployment().equals("md")))
                .isEqualTo("3/3/3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void originalsAreNotDeletedOnAStaleStatus(boolean paused) {
        prod.policy(REPLACE).zone("b", DOWN).run(10);
        prod.world.cluster.edit("/spec").put("paused", paused);
        prod.world.frozen = true;
        prod.zone("b", OK).run(120);

        prod.world.cluster.edit("/spec").put("paused", false);
        prod.run(5).world.frozen = false;

        assertThat(prod.settle().names()).isEqualTo(originals);
        assertThat(prod.said).anyMatch(said -> said.contains("has not looked at their Nodes"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void exactlyTheReplacementsGoFromAnUnevenPool(boolean moved) {
        for (long seed = 0; seed < 10; seed++) {
            Simulation uneven = new Simulation(seed, List.of("a", "b", "c"), Map.of())
                    .policy("{domains: [{name: a, cordoned: true}, {name: c, maxMachines: 1}]}");
            uneven.world.addPool("md", 4);
            assertThat(uneven.settle().run(1).ready()).isEqualTo("0/3/1");
            List<String> before = uneven.names();

            uneven.policy("{outage: {action: Replace, maxDetached: 100%}}")
                    .zone("b", DOWN)
                    .run(10);
            (moved ? uneven.move() : uneven).zone("b", OK).settle();

            assertThat(uneven.names()).isEqualTo(before);
        }
    }

    @Test
    void aReplacementThatMissesTheWebhookIsRetried() {
        prod.world.missedWebhooks = 1;

        assertThat(prod.policy(REPLACE).zone("b", DOWN).run(10).world.ready()).isEqualTo(9);
        assertThat(prod.said).anyMatch(said -> said.startsWith("LaunchRetried") && said.contains("not asked to place"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Hold", "Replace"})
    void theHoldIsOnBeforeAHealthCheckSeesTheNodesAgain(String action) {
        prod.policy("{outage: {action: " + action + "}}").world.nodesUnseen = true;
        prod.zone("b", DOWN).run(20).world.nodesUnseen = false;

        prod.run(10);

        assertThat(prod.world.spread(machine -> machine.has(Names.SKIP_REMEDIATION)))
                .isEqualTo("0/3/0");
        assertThat(prod.zone("b", OK).settle().names()).isEqualTo(originals);
    }

    @Test
    void theHoldIsOnBeforeAHealthCheckThatIsQuickerThanAfter() {
        prod.world.healthCheckTimeout = Duration.ofMinutes(1);

        prod.policy("{outage: {action: Replace, after: 10m}}").zone("b", DOWN).run(9);

        assertThat(prod.names()).isEqualTo(originals);
        assertThat(prod.run(3).detached()).isEqualTo("0/3/0");
    }

    @Test
    void anEarlierReleasesHoldOnAControlPlaneMachineIsTakenOff() {
        SimulatedMachine member = prod.world.machines().get(1);
        member.annotate(Names.SKIP_REMEDIATION, Marks.stamp(prod.world.clock.instant()));

        prod.policy(REPLACE).zone(member.zone(), DOWN).run(10);

        assertThat(member).matches(machine -> machine.view().controlPlane() && !machine.has(Names.SKIP_REMEDIATION));
    }

    @Test
    void workersThatPreflightChecksWouldNotReplaceAreOnlyHeld() {
        prod.world
                .cluster
                .edit("/spec")
                .set("controlPlaneRef", yaml("{apiGroup: g, kind: KubeadmControlPlane, name: cp}"));
        StoredObject controlPlane = prod.world.server.add(yaml("""
                {apiVersion: g/v1, kind: KubeadmControlPlane, metadata: {namespace: default, name: cp},
                 spec: {version: v1.35.0}, status: {version: v1.34.0}}"""));

        assertThat(prod.policy(REPLACE).zone("b", DOWN).run(30).detached()).isEqualTo("0/0/0");
        assertThat(prod.names()).isEqualTo(originals);
        assertThat(prod.said).anyMatch(said -> said.startsWith("NotReplaced") && said.contains("ControlPlaneIsStable"));

        controlPlane.edit("/status").put("version", "v1.35.0");
        assertThat(prod.run(1).detached()).isEqualTo("0/3/0");
    }

    @Test
    void originalsOutlastKeepForWhileTheirPoolIsShort() {
        prod.world.preflightBlocks = true;

        assertThat(prod.policy(REPLACE).zone("b", DOWN).run(120).names()).isEqualTo(originals);
        assertThat(prod.said).anyMatch(said -> said.startsWith("MachinesKept: Their pool is short"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Hold", "Replace"})
    void aMachineWhoseHoldIsTakenOffIsItsHealthChecksAgain(String action) {
        prod.policy("{outage: {action: " + action + "}}").zone("b", DOWN).run(10);
        List<SimulatedMachine> held = prod.workersIn("b");

        held.get(0).edit("/metadata/annotations").remove(Names.SKIP_REMEDIATION);

        assertThat(prod.run(10).workersIn("b")).isEqualTo(held.subList(1, 3));
    }

    @ParameterizedTest
    @CsvSource({"'domains: [{name: c, drain: true}]', 3/3/0", "'rebalance: {enabled: true, minInterval: 0s}', 2/2/2"})
    void movesUseADomainThatIsOnTrial(String policy, String spread) {
        Simulation small = new Simulation(1, 1).zone("b", FULL);
        small.world.healthCheck = true;
        small.world.healthCheckTimeout = Duration.ofMinutes(1);
        assertThat(small.scale(6).run(6).ready()).isEqualTo("3/0/3");

        small.zone("b", OK).run(5);
        assertThat(small.state().context().backOffs()).hasSize(1);

        // Once the trial has succeeded, rebalancing deletes first again.
        small.beforeDeletion = victim -> assertThat(small.world.ready()).isGreaterThanOrEqualTo(6);
        assertThat(small.policy("{" + policy + "}").run(20).ready()).isEqualTo(spread);
    }

    @Test
    void noAdviceIsGivenToDeleteAControlPlaneMachineThatIsNew() {
        prod.zone("b", DOWN).run(10).world.server.remove(prod.world.machines().get(1));
        prod.world.launch(Capi.in("b", Capi.LATEST.controlPlane(SimulatedCluster.KEY, "cp-new", "")));

        prod.zone("b", OK).reconcile();
        assertThat(prod.run(5).said).noneMatch(said -> said.startsWith("ControlPlaneMachineStuck"));

        prod.zone("c", DOWN)
                .run(1)
                .world
                .launch(Capi.in("c", Capi.LATEST.controlPlane(SimulatedCluster.KEY, "cp-stuck", "")));
        assertThat(prod.run(2).said).anyMatch(said -> said.startsWith("ControlPlaneMachineStuck: Machine cp-stuck"));
    }

    @Test
    void aPausedMachineWithAStaleStatusHidesNoOutage() {
        SimulatedMachine paused = prod.workersIn("a").get(0);
        paused.annotate(Names.PAUSED, "");
        prod.afterClusterApi = () -> paused.set("NodeReady", "Unknown", "ConnectionDown", Instant.EPOCH);

        assertThat(prod.policy(REPLACE).zone("b", DOWN).run(3).detached()).isEqualTo("0/3/0");
    }

    @Test
    void aDetachedMachineThatWasRestoredWithoutItsOwnerGetsItBack() {
        prod.policy(REPLACE).zone("b", DOWN).run(10);
        prod.workersIn("b").forEach(worker -> worker.edit("/metadata").remove("ownerReferences"));
        prod.world.server.beginDeletion(prod.world.cluster);

        assertThat(prod.run(1).detached()).isEqualTo("0/3/0");
    }
}
