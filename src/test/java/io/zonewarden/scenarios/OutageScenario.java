package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.DOWN;
import static io.zonewarden.scenarios.ZoneState.FULL;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A zone fails, and comes back. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class OutageScenario extends Scenario {
    static final String TIMEOUT = "ZONEWARDEN_PROVISION_TIMEOUT=60s";
    static final String SHORT_BACK_OFF = "ZONEWARDEN_BACKOFF_INITIAL=15s";
    static final String GRACE = "ZONEWARDEN_NOT_READY_GRACE=5s";

    private static final String REPLACE = "{outage: {action: Replace, after: 5s}}";
    private static final String STEER = "{controlPlane: Steer, outage: {action: Replace, after: 5s}}";
    private static final Duration NEVER = Duration.ofHours(1);

    enum Setup {
        PLAIN,
        HEALTH_CHECK,
        CLUSTER_CLASS
    }

    @ParameterizedTest
    @EnumSource
    void aDarkZonesWorkersAreReplacedAndComeBack(Setup setup) {
        WorkloadCluster prod =
                cluster(setup).workers(9).policy(REPLACE).create().expectSettled("3/3/3");
        List<String> originals = prod.stayingWorkerNames();

        zone("b", DARK);

        await(() -> assertThat(prod.readyWorkers()).isIn("5/0/4", "4/0/5"));
        assertThat(events("DomainOut").get(0)).contains("Domain " + zone("b") + " is out");
        assertThat(cli("status", "prod").orThrow()).contains("Detached (Outage)");
        IntSupplier lowest = prod.lowestReady();
        holds(
                Duration.ofSeconds(35),
                () -> assertThat(prod.workers()).hasSize(12).noneMatch(SeenMachine::isDeleting));

        zone("b", OK);

        expectClean(prod.expectSettled("3/3/3"));
        assertThat(prod.stayingWorkerNames()).isEqualTo(originals);
        assertThat(lowest.getAsInt()).isEqualTo(9);
        await(() -> assertThat(cli("outages", "prod").orThrow())
                .containsSubsequence(
                        "Over", "Detected", "MachinesDetached", "WorkersReplaced", "DomainBack", "MachinesReturned"));
        assertThat(kubectl("get", "machinedeployment", prod.pool(), "-o", "jsonpath={.spec.replicas}"))
                .isEqualTo("9");
    }

    @Test
    @Install(variables = {TIMEOUT, GRACE, SHORT_BACK_OFF})
    void machinesThatAreStuckInDeletionAreReportedAndThenReplaced() {
        WorkloadCluster prod = cluster()
                .workers(6)
                .healthCheck(Duration.ofSeconds(5), NEVER)
                .create()
                .expectSettled("2/2/2");
        zone("b", DARK);
        await(() -> assertThat(events("DomainOut"))
                .anyMatch(said -> said.contains("2 workers short")
                        && said.contains("Stuck in deletion")
                        && said.contains("outage.action: Replace")));
        assertThat(Condition.find(prod.get(), "SufficientNodes").orElseThrow().reason())
                .isIn("NodesUnavailable", "MachineDeploymentUnhealthy");

        prod.policy(REPLACE);
        prod.expectReady("3/0/3");

        zone("b", OK);
        expectClean(prod.expectSettled("2/2/2"));
    }

    @Test
    void aHoldKeepsTheHealthCheckAwayUntilKeepForIsUp() {
        // Three members, so that one is always in b.
        WorkloadCluster prod = cluster()
                .controlPlane(3)
                .healthCheck(Duration.ofSeconds(20), NEVER)
                .policy("{outage: {action: Hold, after: 2s, keepFor: 45s}}")
                .create()
                .expectSettled("1/1/1");
        await(() -> assertThat(prod.spread(SeenMachine::isReady)).isEqualTo("2/2/2"));
        List<String> originals = prod.stayingWorkerNames();

        zone("b", DOWN);

        holds(
                Duration.ofSeconds(40),
                () -> assertThat(prod.stayingWorkerNames()).isEqualTo(originals));
        await(() -> assertThat(prod.readyWorkers()).isIn("2/0/1", "1/0/2"));
        expectClean(prod);
    }

    @Test
    void detachedMachinesBlockNeitherARolloutNorTheClustersDeletion() {
        WorkloadCluster prod = cluster().policy(REPLACE).create().expectSettled("1/1/1");
        zone("b", DOWN);
        await(() -> assertThat(prod.readyWorkers()).isIn("2/0/1", "1/0/2"));
        List<String> old = prod.stayingWorkerNames();

        prod.rollOut();
        await(() -> assertThat(
                        prod.workers().stream().filter(worker -> worker.isReady() && !old.contains(worker.name())))
                .hasSize(3));
        prod.scale(2);
        await(() -> assertThat(prod.spread(SeenMachine::isWorker)).isIn("1/1/1", "2/1/0", "0/1/2"));

        prod.delete();
    }

    @Test
    void deletingThePolicyInMidOutageDestroysNothing() {
        WorkloadCluster prod = cluster()
                .workers(6)
                .healthCheck(Duration.ofSeconds(15), NEVER)
                .policy(REPLACE)
                .create()
                .expectSettled("2/2/2");
        List<String> originals = prod.stayingWorkerNames();
        zone("b", DOWN);
        prod.expectReady("3/0/3");
        IntSupplier lowest = prod.lowestReady();

        kubectl("delete", "placementpolicy", "prod");
        holds(
                Duration.ofSeconds(25),
                () -> assertThat(prod.stayingWorkerNames()).containsAll(originals));

        zone("b", OK);
        expectClean(prod.expectSettled("2/2/2"));
        assertThat(prod.stayingWorkerNames()).isEqualTo(originals);
        assertThat(lowest.getAsInt()).isEqualTo(6);
    }

    @ParameterizedTest
    @EnumSource
    void launchesInAFullZoneAreTriedElsewhereAndAControlPlaneIsSteeredRoundIt(Setup setup) {
        WorkloadCluster prod = cluster(setup).workers(1).policy(STEER).create();
        await(() -> assertThat(prod.machines()).hasSize(2).allMatch(SeenMachine::isReady));
        // The first member's zone is chosen at random, and a zone that already has one needs no steering.
        String full =
                prod.machines().stream().anyMatch(machine -> machine.domain().equals(zone("b"))) ? "c" : "b";
        zone(full, FULL);

        prod.scale(3);
        await(() -> assertThat(prod.workers()).hasSize(3).allMatch(SeenMachine::isReady));
        assertThat(events("LaunchRetried")).hasSize(1);

        if (setup == Setup.CLUSTER_CLASS) {
            kubectl(
                    "patch",
                    "cluster",
                    "prod",
                    "--type=merge",
                    "-p",
                    "{\"spec\":{\"topology\":{\"controlPlane\":{\"replicas\":3}}}}");
        } else {
            kubectl("scale", "kubeadmcontrolplane", "prod-cp", "--replicas=3");
        }
        await(() -> assertThat(prod.machines()).hasSize(6).allMatch(SeenMachine::isReady));
        assertThat(events("ControlPlaneSteered")).isNotEmpty().allMatch(said -> said.contains(zone(full)));
    }

    @Test
    void aStuckControlPlaneMachineGetsTheCommandThatFreesIt() {
        // A zone is blamed only once another works, and the first member's zone is chosen at random.
        WorkloadCluster prod = cluster().workers(0).policy(STEER).create();
        await(() -> assertThat(prod.machines()).hasSize(1).allMatch(SeenMachine::isReady));
        zone(prod.machines().get(0).domain().equals(zone("b")) ? "c" : "b", FULL);
        kubectl("scale", "kubeadmcontrolplane", "prod-cp", "--replicas=3");
        await(() -> assertThat(events("ControlPlaneMachineStuck")).hasSize(1));

        kubectl(events("ControlPlaneMachineStuck")
                .get(0)
                .replaceFirst(".*run: kubectl ", "")
                .split(" "));

        await(() -> assertThat(prod.machines()).hasSize(3).allMatch(SeenMachine::isReady));
    }

    @Test
    void aControlPlaneThatWasSteeredGetsTheCommandThatEvensItOut() {
        WorkloadCluster prod = cluster()
                .controlPlane(3)
                .workers(0)
                .policy("{controlPlane: Steer, domains: [{name: $b, cordoned: true}]}")
                .create();
        await(() -> assertThat(prod.spread(SeenMachine::isReady)).isIn("2/0/1", "1/0/2"));
        prod.policy("{controlPlane: Steer}");
        await(() -> assertThat(events("ControlPlaneUneven")).hasSize(1));

        String command =
                events("ControlPlaneUneven").get(0).replaceFirst(".*run: kubectl", Prerequisites.program("kubectl"));
        Subprocess.run(
                        List.of("sh", "-c", command),
                        Map.of(
                                "KUBECONFIG",
                                server().kubeconfig(server().url(), server().adminToken(), namespace)
                                        .toString()),
                        "")
                .orThrow();

        await(() -> assertThat(prod.spread(machine -> true) + " " + prod.spread(SeenMachine::isReady))
                .isEqualTo("1/1/1 1/1/1"));
    }

    private ClusterBuilder cluster(Setup setup) {
        ClusterBuilder builder =
                setup == Setup.PLAIN ? cluster() : cluster().healthCheck(Duration.ofSeconds(30), NEVER);
        return setup == Setup.CLUSTER_CLASS ? builder.fromClusterClass() : builder;
    }

    static void expectClean(WorkloadCluster cluster) {

        await(() -> assertThat(cluster.machines()).allSatisfy(machine -> {
            assertThat(marks(machine))
                    .doesNotContain(
                            "detached", "skip-remediation", "delete-machine", "hold-expired", "/held", "/recheck");
            assertThat(Json.text(machine.json().at("/metadata/ownerReferences/0/kind")))
                    .isNotEqualTo("Cluster");
        }));
    }

    private static String marks(SeenMachine machine) {
        return machine.json().at("/metadata/annotations").toString()
                + machine.json().at("/metadata/labels");
    }
}
