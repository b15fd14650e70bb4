package io.zonewarden.resilience.pods;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.simulation.MachineWrite.Verb;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import io.zonewarden.testing.Apps;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real service and its pods' stand-ins through one outage at a time. */
class PodOutageTest {
    private final Simulation sim = new Simulation(1, 6);
    private final SimulatedWorkloads apps = sim.runApps(
            Apps.hardSpread(Apps.deployment("strict", 6)), Apps.statefulSet("db", 3), Apps.deployment("web", 9));

    @Test
    void underSafeANodeThatIsOnlyCutOffIsNeverFenced() {
        sim.policy("{outage: {action: Replace}}").zone("b", DARK).run(120);

        assertThat(serving()).containsExactly(9, 6, 2);
        assertThat(apps.nodes()).noneMatch(node -> node.hasTaint(Taint.OUT_OF_SERVICE));
        assertThat(sim.verbs()).doesNotContain(Verb.DELETE);
        assertThat(impact().lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("StatefulSet default/db has 2 of 3 pods", "zonewarden fence");
        assertThat(sim.metrics().get("zonewarden.workloads.short").gauge().value())
                .isEqualTo(1);
    }

    @Test
    void theCloudsWordFencesOnlyWhereAPodWaitsAndAllIsPutBack() {
        List<String> originals = sim.names();
        apps.cloudKnows = true;
        sim.policy("{outage: {action: Replace}}").zone("b", DARK).run(6);

        assertThat(serving()).containsExactly(9, 6, 3);
        assertThat(apps.nodes())
                .filteredOn(node -> node.hasTaint(Taint.OUT_OF_SERVICE))
                .hasSize(1);

        sim.withoutPolicy().zone("b", OK).settle();
        assertThat(sim.names()).isEqualTo(originals);
        assertThat(sim.world.server.all("configmaps"))
                .noneMatch(record -> record.name().contains("-nodes-"));
        assertThat(sim.outages().get(0).status().timeline())
                .map(OutageStatus.Step::step)
                .containsSubsequence(
                        "Detected",
                        "PodsMoved",
                        "WorkloadsWhole",
                        "NodesRestored",
                        "DomainBack",
                        "PodsEvicted",
                        "MachinesReturned",
                        "Over");
    }

    @Test
    void aWorkerMovesBackOnlyOnceTheOriginalThatReturnedIsInItsPool() {
        sim.world.healthCheck = true;
        sim.policy("{outage: {action: Replace}}").zone("b", DOWN).run(20);
        assertThat(sim.workersIn("b")).hasSize(1);
        sim.writes.clear();

        sim.zone("b", OK).run(20);

        assertThat(sim.verbs())
                .filteredOn(verb -> verb != Verb.ANNOTATE)
                .containsExactly(Verb.GIVE_BACK, Verb.DETACH, Verb.DELETE);
        assertThat(sim.ready()).isEqualTo("2/2/2");
    }

    @ParameterizedTest
    @CsvSource({"Replace, Safe, 1, 3", "Replace, Never, 0, 2", "Hold, Safe, 0, 2"})
    void onlyAMachineThatAPodWaitsOnGoesWhenItsHealthCheckSaysSo(String action, String fence, int deleted, int db) {
        sim.world.healthCheck = true;
        sim.policy("{outage: {action: %s, fence: %s}}".formatted(action, fence))
                .zone("b", DOWN)
                .run(sim.world.healthCheckTimeout);
        assertThat(sim.workersIn("b")).hasSize(2).noneMatch(StoredObject::deleting);

        sim.run(10);

        assertThat(sim.workersIn("b")).hasSize(2 - deleted);
        assertThat(apps.serving("db")).isEqualTo(db);
    }

    @Test
    void aMachineThatIsToStayIsNotDeletedForAPod() {
        sim.world.healthCheck = true;
        sim.workersIn("b")
                .forEach(worker -> worker.edit("/metadata/annotations").put(Marks.STAY, "true"));

        sim.policy("{outage: {action: Replace}}").zone("b", DOWN).run(30);

        assertThat(sim.workersIn("b")).hasSize(2).noneMatch(StoredObject::deleting);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{outage: {action: Replace, pods: Leave}}",
                "{mode: Audit, outage: {action: Replace}}",
                "{outage: {action: Replace, after: 20m}}"
            })
    void nothingIsWrittenUnlessAskedAndDue(String policy) {
        apps.cloudKnows = true;

        sim.policy(policy).zone("b", DARK).run(10);

        assertThat(apps.removed).isEmpty();
        assertThat(apps.isClean()).isTrue();
        assertThat(sim.said.stream().anyMatch(text -> text.startsWith("WouldMovePods")))
                .isEqualTo(policy.contains("Audit"));
    }

    @Test
    void aLiveNodeThatLostItsLabelIsNotTakenForAReplacement() {
        sim.scale(9).settle().policy("{outage: {action: Replace}}");
        List<String> originals = sim.names();
        List<SimulatedMachine> there = sim.workersIn("b");
        sim.world.machines().stream()
                .filter(machine -> machine.name().equals("cp-b"))
                .forEach(machine -> machine.terminated = true);
        there.subList(0, 2).forEach(machine -> machine.terminated = true);
        apps.server
                .find("nodes", Key.clusterScoped(there.get(2).name()))
                .orElseThrow()
                .edit("/spec")
                .withArray("taints")
                .addObject()
                .put("key", "dedicated")
                .put("effect", "NoSchedule");
        assertThat(sim.run(6).said)
                .anyMatch(text -> text.startsWith("LabelsRemoved")
                        && text.contains(there.get(2).name()));

        sim.world.machines().forEach(machine -> machine.terminated = false);

        assertThat(sim.settle().names()).isEqualTo(originals);
    }

    @Test
    void underHoldWhatDoesNotFitIsReported() {
        sim.policy("{outage: {action: Hold}}").zone("b", DARK).run(6);

        assertThat(impact().affected()).map(WorkloadImpact.Affected::reason).contains("NoRoom");
        assertThat(impact().podsMissing())
                .isEqualTo(18 - serving().stream().mapToInt(Integer::intValue).sum());
    }

    private List<Integer> serving() {
        return Stream.of("web", "strict", "db").map(apps::serving).toList();
    }

    private WorkloadImpact impact() {
        return sim.outages().get(0).status().workloads().orElseThrow();
    }
}
