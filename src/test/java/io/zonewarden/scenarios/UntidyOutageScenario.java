package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.DOWN;
import static io.zonewarden.scenarios.ZoneState.GONE;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The variations of an outage in which Cluster API's own behaviour decides the result. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE, OutageScenario.SHORT_BACK_OFF})
class UntidyOutageScenario extends Scenario {
    private static final String REPLACE = "{outage: {action: Replace, after: 5s}}";
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    void aZoneWhoseNodesAreDeletedStaysOutUntilAPersonEndsThat() {
        WorkloadCluster prod = sixWorkers("{}", 600);

        zone("b", GONE);

        prod.expectSettled("3/0/3");
        assertThat(cli("outages").orThrow()).contains(zone("b"), "Out");
        prod.scale(8);
        prod.expectSettled("4/0/4");

        zone("b", OK);
        cli("outages", "end", "prod", "$b").orThrow();
        await(() -> assertThat(events("DomainBack")).hasSize(1));
        prod.scale(9);
        prod.expectSettled("4/1/4");
    }

    @Test
    void underReplaceASpareWorkerFindsThatALostZoneIsBack() {
        WorkloadCluster prod = sixWorkers("{outage: {action: Replace, after: 5s, keepFor: 20s}}", 600);
        zone("b", GONE);
        prod.expectReady("3/0/3");
        IntSupplier lowest = prod.lowestReady();
        await(() -> assertThat(events("MoveFailed")).isNotEmpty());

        zone("b", OK);

        OutageScenario.expectClean(prod.expectSettled("2/2/2"));
        assertThat(lowest.getAsInt()).isEqualTo(6);
        await(() -> assertThat(cli("outages").orThrow()).contains("No open outage"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Hold", "Replace"})
    void theOnlyNodeOfASoundZoneIsRepairedWhereItWas(String action) {
        WorkloadCluster prod = cluster()
                .healthCheck(Duration.ofSeconds(20), NEVER)
                .policy("{outage: {action: " + action + ", after: 5s}}")
                .create()
                .expectSettled("1/1/1");
        SeenMachine only = prod.workers().stream()
                .filter(worker -> prod.machines().stream()
                                .filter(other -> other.zone().equals(worker.zone()))
                                .count()
                        == 1)
                .findFirst()
                .orElseThrow();

        fail(only.name(), DOWN);

        await(() -> assertThat(prod.workerNames()).doesNotContain(only.name()));
        OutageScenario.expectClean(prod.expectSettled("1/1/1"));
        assertThat(events("DomainOut")).isEmpty();
        assertThat(events("MachinesHeld")).isEmpty();
    }

    @Test
    void aDeadWorkerWhoseDeletionHangsIsReplacedWithoutAnOutage() {
        WorkloadCluster prod = sixWorkers(REPLACE, 10);
        String dark = inB(prod).get(0);

        fail(dark, DARK);

        await(() -> assertThat(prod.workers()).hasSize(7));
        prod.expectReady("2/2/2");
        assertThat(events("DomainOut")).isEmpty();
        fail(dark, OK);
    }

    @Test
    void anOriginalThatStaysDeadHasItsKeepForAndThenAWorkerMovesBack() {
        WorkloadCluster prod = sixWorkers("{outage: {action: Replace, after: 5s, keepFor: 100s}}", 20);
        String lost = inB(prod).get(0);
        zone("b", DOWN);
        fail(lost, DOWN);
        prod.expectReady("3/0/3");

        zone("b", OK);

        await(() -> assertThat(cli("outages", "prod").out()).contains("MachinesReturned"));
        assertThat(prod.stayingWorkerNames()).contains(lost);
        OutageScenario.expectClean(prod.expectSettled("2/2/2"));
        assertThat(events("DetachedMachinesDeleted")).singleElement().asString().contains("keepFor", lost);
    }

    @Test
    void originalsAreGivenBackThoughKeepForEndedWhileTheClusterWasPaused() {
        WorkloadCluster prod = sixWorkers("{outage: {action: Replace, after: 5s, keepFor: 1h}}", 20);
        List<String> originals = prod.stayingWorkerNames();
        zone("b", DOWN);
        prod.expectReady("3/0/3");

        kubectl("patch", "cluster", "prod", "--type=merge", "-p", "{\"spec\":{\"paused\":true}}");
        holds(Duration.ofSeconds(5), () -> assertThat(prod.workers()).hasSize(8));
        zone("b", OK);
        prod.policy("{outage: {action: Replace, after: 5s, keepFor: 5s}}");
        holds(Duration.ofSeconds(15), () -> assertThat(prod.readyWorkers()).isEqualTo("3/0/3"));
        kubectl("patch", "cluster", "prod", "--type=merge", "-p", "{\"spec\":{\"paused\":false}}");

        OutageScenario.expectClean(prod.expectSettled("2/2/2"));
        assertThat(prod.stayingWorkerNames()).isEqualTo(originals);
    }

    @Test
    void theHoldBeatsAQuickHealthCheckAndOneThatIsTakenOffStaysOff() {
        WorkloadCluster prod = sixWorkers("{outage: {action: Hold, after: 10m}}", 20);
        List<String> held = inB(prod);

        zone("b", DOWN);
        holds(
                Duration.ofSeconds(45),
                () -> assertThat(prod.stayingWorkerNames()).containsAll(held));

        kubectl("annotate", "machine", held.get(0), "cluster.x-k8s.io/skip-remediation-");
        await(() -> assertThat(inB(prod)).containsExactly(held.get(1)));
    }

    @Test
    void workersThatAPreflightCheckWouldNotReplaceAreHeld() {
        WorkloadCluster prod = sixWorkers(REPLACE, 600);
        kubectl(
                "patch",
                "kubeadmcontrolplane",
                "prod-cp",
                "--type=merge",
                "-p",
                "{\"spec\":{\"version\":\"v1.35.0\"}}");

        zone("b", DOWN);

        await(() -> assertThat(events("NotReplaced")).anyMatch(said -> said.contains("preflight check")));
        await(() -> assertThat(events("MachinesHeld")).isNotEmpty());
        // Cluster API agrees.
        prod.scale(7);
        await(() -> assertThat(kubectl("get", "machinesets", "-o", "yaml")).contains("preflight check failed"));
        assertThat(events("MachinesDetached")).isEmpty();
    }

    @Test
    void aDetachedMachineThatLostItsOwnerDoesNotBlockItsClustersDeletion() {
        WorkloadCluster prod = sixWorkers(REPLACE, 600);
        String original = inB(prod).get(0);
        zone("b", DOWN);
        prod.expectReady("3/0/3");

        kubectl("patch", "machine", original, "--type=merge", "-p", "{\"metadata\":{\"ownerReferences\":null}}");

        prod.delete();
        assertThat(kubectl("get", "machines", "-o", "name")).isEmpty();
    }

    private WorkloadCluster sixWorkers(String policy, int healthCheckSeconds) {
        return cluster()
                .workers(6)
                .healthCheck(Duration.ofSeconds(healthCheckSeconds), NEVER)
                .policy(policy)
                .create()
                .expectSettled("2/2/2");
    }

    private List<String> inB(WorkloadCluster cluster) {
        return cluster.workers().stream()
                .filter(worker -> worker.zone().equals(zone("b")))
                .map(SeenMachine::name)
                .toList();
    }
}
