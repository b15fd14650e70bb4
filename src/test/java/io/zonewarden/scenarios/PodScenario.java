package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.OFF;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.StandInWorkloads;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Applications live through a zone's loss, beside Kubernetes' own scheduler and controllers. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class PodScenario extends Scenario {
    static final String REPLACE = "{outage: {action: Replace, after: 5s}}";

    @ParameterizedTest
    @EnumSource(names = {"OFF", "DARK"})
    void applicationsBecomeWholeAndAllIsPutBack(ZoneState state) throws IOException {
        LiveCluster prod = withThreeApps(state == ZoneState.DARK ? live(6, "--no-health-check") : live(6));
        List<String> originals = prod.machines.workerNames();

        zone("b", state);
        expectWholeWithoutB(prod, "web", 9);
        expectWholeWithoutB(prod, "strict", 6);
        if (state == ZoneState.DARK) {
            await(() -> assertThat(cli("outages", prod.name()).out())
                    .contains("1 workload is short", "StatefulSet default/db has 2 of 3 pods", "zonewarden fence"));
            assertThat(prod.nodes()).noneMatch(node -> node.hasTaint(Taint.OUT_OF_SERVICE));
            assertThat(cli("outages").exitCode()).isEqualTo(1);
            assertThat(cli("fence", prod.name(), "$b").err()).contains("nothing was changed");
            assertThat(cli("fence", prod.name(), "$b", "--yes").orThrow())
                    .contains("default/db-", "corrupt", "Fenced: ");
        }
        expectWholeWithoutB(prod, "db", 3);
        await(() -> assertThat(cli("status", prod.name()).out()).contains("No workload is short."));

        IntSupplier strict = prod.lowest("strict");
        IntSupplier db = prod.lowest("db");
        zone("b", OK);
        prod.machines.expectSettled("2/2/2");
        prod.expectClean();
        assertThat(prod.machines.workerNames()).isEqualTo(originals);
        assertThat(db.getAsInt()).as("one pod of each at a time").isGreaterThanOrEqualTo(2);
        assertThat(strict.getAsInt()).isGreaterThanOrEqualTo(5);
        await(() -> assertThat(cli("outages", prod.name()).orThrow())
                .containsSubsequence(
                        "Over",
                        "Detected",
                        "PodsMoved",
                        "WorkloadsWhole",
                        "DomainBack",
                        "MachinesReturned",
                        "Workloads were short for"));
    }

    @ParameterizedTest
    @EnumSource(names = {"DOWN", "GONE"})
    void aStatefulSetMovesOnceItsMachineHasGoneAndOneOnALocalVolumeKeepsItsOwn(ZoneState state) throws IOException {
        LiveCluster prod = live(6).run(Apps.softSpread(Apps.statefulSet("db", 3)));
        List<String> withDb = prod.serving("db").stream()
                .map(pod -> Json.text(pod.at("/spec/nodeName")))
                .toList();
        String kept = inB(prod).stream()
                .filter(name -> !withDb.contains(name))
                .findFirst()
                .orElseThrow();
        prod.run(Apps.onVolume(Apps.statefulSet("disk", 1), WorkloadNode.HOSTNAME, kept))
                .machines
                .policy(REPLACE);

        zone("b", state);

        expectWholeWithoutB(prod, "db", 3);
        await(() -> assertThat(cli("outages", prod.name()).out())
                .contains("StatefulSet default/disk has 0 of 1 pod: its volume disk"));
        if (state == ZoneState.DOWN) {
            assertThat(inB(prod)).containsExactly(kept);
            zone("b", OK);
            prod.expectServing("disk", 1);
            prod.machines.expectSettled("2/2/2");
            prod.expectClean();
            assertThat(inB(prod)).contains(kept);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aZoneIsPartlyDead(boolean survivorIsTainted) throws IOException {
        LiveCluster prod = live(9);
        List<String> there = inB(prod);
        if (survivorIsTainted) {
            prod.kubectl("taint", "node", there.get(0), "dedicated=batch:NoSchedule");
        }
        prod.run(Apps.hardSpread(Apps.deployment("strict", 6))).machines.policy(REPLACE);

        there.subList(1, 3).forEach(machine -> fail(machine, DARK));
        await(() -> assertThat(events("PodsMoved")).isNotEmpty());

        prod.expectServing("strict", 6);
        assertThat(prod.nodes())
                .filteredOn(node -> node.name().equals(there.get(0)))
                .singleElement()
                .matches(node -> node.labels().containsKey(StandInWorkloads.ZONE) != survivorIsTainted);
        there.forEach(machine -> fail(machine, OK));
        prod.machines.expectSettled("3/3/3");
        prod.expectClean();
    }

    @Test
    void aDrainGetsPastAHardSpreadWithABudget() throws IOException {
        LiveCluster prod = live(6).run(Apps.hardSpread(Apps.deployment("strict", 6)), Apps.budget("strict", 1));
        IntSupplier lowest = prod.lowest("strict");

        prod.machines.policy("{outage: {action: Replace}, domains: [{name: $b, drain: true}]}");

        prod.machines.expectSettled("3/0/3");
        prod.expectServing("strict", 6);
        prod.expectClean();
        assertThat(lowest.getAsInt()).isEqualTo(5);
    }

    @Test
    @Install(
            alone = true,
            variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
    void aLeaderThatIsKilledAtEachStepAndADeletedPolicyLeaveNothingBehind() throws IOException {
        LiveCluster prod = withThreeApps(live(6));
        List<String> originals = prod.machines.workerNames();

        zone("b", OFF);
        killOnce(() -> prod.machines.workers().size() > 6);
        killOnce(() -> prod.nodes().stream()
                .anyMatch(node -> !node.changes().labelsOff().isEmpty()));
        killOnce(() -> prod.nodes().stream().anyMatch(node -> node.changes().fenced()));
        expectWholeWithoutB(prod, "strict", 6);
        expectWholeWithoutB(prod, "db", 3);
        kubectl("delete", "placementpolicy", prod.name());
        zone("b", OK);
        killOnce(() -> prod.nodes().stream().noneMatch(WorkloadNode::isDead));
        killOnce(() -> prod.nodes().stream().anyMatch(node -> node.changes().cordoned()));

        prod.machines.expectSettled("2/2/2");
        prod.expectClean();
        assertThat(prod.machines.workerNames()).isEqualTo(originals);
    }

    @Test
    @Install(
            alone = true,
            variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
    void withdrawPutsTheNodesBack() throws IOException {
        LiveCluster prod = withThreeApps(live(6));
        zone("b", OFF);
        expectWholeWithoutB(prod, "strict", 6);
        expectWholeWithoutB(prod, "db", 3);
        zonewarden().uninstall();

        assertThat(cli("withdraw").orThrow()).contains("2 Nodes", "put back its labels, taints and cordon");

        assertThat(prod.nodes())
                .allMatch(node -> node.changes().isEmpty()
                        && node.labels().containsKey(StandInWorkloads.ZONE)
                        && !node.hasTaint(Taint.OUT_OF_SERVICE));
    }

    static LiveCluster withThreeApps(LiveCluster cluster) {
        cluster.run(
                Apps.hardSpread(Apps.deployment("strict", 6)),
                Apps.softSpread(Apps.statefulSet("db", 3)),
                Apps.softSpread(Apps.deployment("web", 9)));
        cluster.machines.policy(REPLACE);
        return cluster;
    }

    private void killOnce(BooleanSupplier step) throws IOException {
        await(() -> assertThat(step.getAsBoolean()).isTrue());
        zonewarden().kill();
        zonewarden().start();
    }

    private void expectWholeWithoutB(LiveCluster cluster, String app, int pods) {
        await(() -> assertThat(cluster.zonesOf(app)).as(app).hasSize(pods).doesNotContain(zone("b")));
    }

    private List<String> inB(LiveCluster cluster) {
        return cluster.machines.workers().stream()
                .filter(worker -> worker.zone().equals(zone("b")))
                .map(SeenMachine::name)
                .toList();
    }
}
