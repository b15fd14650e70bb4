package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.simulation.MachineWrite.Verb;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.Capi;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What autoscalers, drain rules and providers need of a Machine that we hold or detach. */
class NeighboursTest {
    private static final String REPLACE = "{outage: {action: Replace}}";
    private static final String DRAIN = "{domains: [{name: c, drain: true}]}";
    private static final String NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

    private final Simulation prod = new Simulation(1, 6);

    @Test
    void theAutoscalerMayNotRemoveAHeldNodeAndItsUsersOwnAnnotationStays() {
        prod.pool().edit("/metadata/annotations").put(Names.AUTOSCALER_MIN, "1");
        SimulatedWorkloads apps = prod.runApps(Apps.deployment("web", 3));
        List<StoredObject> nodes = prod.workersIn("b").stream()
                .map(worker -> apps.server
                        .find("nodes", Key.clusterScoped(worker.name()))
                        .orElseThrow())
                .toList();
        nodes.get(0).edit("/metadata/annotations").put(NO_SCALE_DOWN, "true");

        prod.policy("{outage: {action: Hold}}").zone("b", DARK).run(5);

        assertThat(apps.server.all("nodes")).filteredOn(NeighboursTest::isKept).isEqualTo(nodes);

        prod.zone("b", OK).settle();

        assertThat(apps.server.all("nodes")).filteredOn(NeighboursTest::isKept).containsExactly(nodes.get(0));
    }

    @Test
    void anOriginalStaysWhenTheAutoscalerRemovesItsReplacementAndShrinksThePool() {
        prod.world.brokenTemplates.add("md");
        prod.policy(DRAIN).run(2);
        SimulatedMachine replacement = prod.world.workers().get(6);

        replacement.annotate(Names.DELETE_MACHINE, "autoscaler");
        prod.scale(5).run(10);

        assertThat(prod.world.workers()).doesNotContain(replacement);
        assertThat(prod.verbs()).contains(Verb.DETACH).doesNotContain(Verb.DELETE);
        assertThat(prod.ready()).isEqualTo("2/2/2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theAutoscalersCountKeepsChangingWhileNoReplacementIsCreated(boolean autoscaled) {
        if (autoscaled) {
            prod.pool().edit("/metadata/annotations").put(Names.AUTOSCALER_MIN, "1");
        }
        prod.world.preflightBlocks = true;
        prod.policy(REPLACE).zone("b", DARK).run(5);

        List<Long> counted =
                Stream.generate(() -> secondOwners(prod.run(5))).limit(4).toList();

        assertThat(counted).isEqualTo(autoscaled ? List.of(1L, 0L, 1L, 0L) : List.of(0L, 0L, 0L, 0L));
        prod.run(5).world.preflightBlocks = false;
        assertThat(secondOwners(prod.run(2))).isZero();
        assertThat(prod.detached()).isEqualTo("0/2/0");
    }

    @Test
    void karpentersMachinesAreHeldAndNeverDetached() {
        prod.pool().edit("/metadata/labels").put("node.cluster.x-k8s.io/karpenter-member", "");

        expectDetached(false, "Karpenter would scale its pool to zero");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void metal3MachinesAreNotDetachedWhileHostsAreReused(boolean reuse) {
        useTemplate("Metal3MachineTemplate", "{nodeReuse: " + reuse + "}");

        expectDetached(!reuse, "Metal3MachineTemplate md has nodeReuse");
    }

    @ParameterizedTest
    @CsvSource({"md, false, false", "md, true, true", "other, false, true"})
    void vSphereMachinesAreNotDetachedWhileTheirPoolHasAClusterModule(
            String target, boolean disabled, boolean detached) {
        useTemplate("VSphereMachineTemplate", "{}");
        prod.world
                .cluster
                .edit("/spec")
                .set(
                        "infrastructureRef",
                        addProviders(
                                "VSphereCluster",
                                "{disableClusterModule: %s, clusterModules: [{targetObjectName: %s}]}"
                                        .formatted(disabled, target)));

        expectDetached(detached, "set spec.disableClusterModule in VSphereCluster md");
    }

    @Test
    void aMovedMachineHasTheLabelThatDrainRulesSelectByAndItsPoolsTimeouts() {
        List<SimulatedMachine> originals = prod.workersIn("c");
        originals.forEach(machine -> machine.deletionHangs = true);
        prod.policy(DRAIN).run(5);
        SimulatedMachine draining = originals.stream()
                .filter(SimulatedMachine::deleting)
                .findFirst()
                .orElseThrow();

        assertThat(Json.text(draining.json.at("/metadata/labels"), SimulatedCluster.TOPOLOGY_POOL))
                .isEqualTo("md");

        prod.pool().edit("/spec/template/spec/deletion").put("nodeDrainTimeoutSeconds", 90);
        prod.run(2);

        assertThat(draining.view().detached()).isTrue();
        assertThat(draining.json.at("/spec/deletion/nodeDrainTimeoutSeconds").asInt())
                .isEqualTo(90);
    }

    @ParameterizedTest
    @CsvSource({
        "True, Ready, true",
        "False, StillProvisioning, true",
        "False, MachineDeploying, true",
        "False, NotReady, false"
    })
    void aHostThatIsBeingInstalledIsLeftToFinish(String status, String reason, boolean left) {
        prod.policy(REPLACE).zone("a", SimulatedCluster.Zone.FULL).scale(7).run(1);
        SimulatedMachine host = prod.world.workers().get(6);
        host.set("InfrastructureReady", status, reason, prod.world.clock.instant());

        assertThat(prod.run(60).world.workers().contains(host)).isEqualTo(left);
        assertThat(prod.run(70).world.workers()).as("but not for ever").doesNotContain(host);
    }

    @Test
    void aMoveWaitsForASlowHostWhichThenHasTheWholeTimeoutToJoin() {
        prod.world.brokenTemplates.add("md");
        prod.policy("{outage: {action: Replace}, domains: [{name: c, drain: true}]}")
                .run(2);
        SimulatedMachine host = prod.world.workers().get(6);
        host.set("InfrastructureReady", "False", "StillProvisioning", prod.world.clock.instant());
        prod.run(50);
        host.edit("/spec").put("providerID", "hcloud://bm-1");
        host.set("InfrastructureReady", "True", "Ready", prod.world.clock.instant());

        assertThat(prod.run(8).verbs()).containsExactly(Verb.DETACH);
        assertThat(prod.run(8).world.workers()).doesNotContain(host);
    }

    private void expectDetached(boolean detached, String why) {
        prod.policy(REPLACE).zone("b", DARK).run(10);

        assertThat(prod.workersIn("b"))
                .hasSize(2)
                .allMatch(worker ->
                        worker.has(Names.SKIP_REMEDIATION) && worker.view().detached() == detached);
        assertThat(prod.said.stream().anyMatch(said -> said.startsWith("NotReplaced") && said.contains(why)))
                .isEqualTo(!detached);
    }

    private void useTemplate(String kind, String spec) {
        prod.pool().edit("/spec/template/spec").set("infrastructureRef", addProviders(kind, spec));
    }

    /** Returns a reference to it. */
    private ObjectNode addProviders(String kind, String spec) {
        prod.world.server.add(yaml(
                "{apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: %s, metadata: {namespace: default, name: md}, spec: %s}",
                kind, spec));
        return Capi.LATEST.infrastructureRef(kind, "md");
    }

    private static long secondOwners(Simulation cluster) {
        return cluster.world.workers().stream()
                .filter(worker -> worker.view().hasSecondOwner())
                .count();
    }

    private static boolean isKept(StoredObject node) {
        return node.json.at("/metadata/annotations").has(NO_SCALE_DOWN);
    }
}
