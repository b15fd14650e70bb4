package io.zonewarden.resilience.health;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Values;
import io.zonewarden.upgrade.ReleasedRecords;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What counts as a failed launch, and whom the back-off that follows binds. */
class LaunchFailuresTest {
    private static final Key PROD = new Key("default", "prod");
    private static final String GPU = "MachineDeployment/gpu";
    private static final String WEB = "MachineDeployment/web";

    private final FakeClock clock = new FakeClock();
    private final Caches caches = new Caches(clock);
    private final LaunchTracker tracker =
            new LaunchTracker(caches.clusters.clusterApi(), Duration.ofMinutes(10), clock);
    private List<BackOffEntry> entries = List.of();

    @BeforeEach
    void aClusterWithAnOldWorkerInA() {
        caches.clusters.clusterApi().machines().listen(tracker);
        caches.put(Capi.LATEST.cluster(PROD, "a", "b", "c"));
        caches.put(ready(machine("web-a", "web", "a")));
        clock.advance(Duration.ofDays(1));
    }

    @Test
    void aKnownReasonBacksOffOnceItHasLastedAndAPassingOneNever() {
        ObjectNode machine = machine("gpu-b", "gpu", "b");
        caches.put(condition(machine.deepCopy(), "InfrastructureReady", "False", "InstanceProvisionFailed"));
        assertThat(after(19)).isEmpty();
        caches.put(condition(machine.deepCopy(), "InfrastructureReady", "False", "InstanceNotReady"));
        assertThat(after(60)).isEmpty();

        caches.put(condition(machine, "InfrastructureReady", "False", "InstanceProvisionFailed"));

        assertThat(after(19)).isEmpty();
        assertThat(after(1))
                .extracting(BackOff::reason)
                .containsExactly("1 Machine failed: gpu-b (InstanceProvisionFailed)");
    }

    @Test
    void aReasonThatOnlyTheDeprecatedConditionsKeepBacksOffToo() {
        ObjectNode machine = condition(machine("gpu-b", "gpu", "b"), "InfrastructureReady", "False", "NotReady");
        machine.withArray("/status/deprecated/v1beta1/conditions")
                .addObject()
                .put("type", "InfrastructureReady")
                .put("status", "False")
                .put("reason", "ServerCreateFailedIrrecoverableError");

        caches.put(machine);

        assertThat(after(20))
                .extracting(BackOff::reason)
                .containsExactly("1 Machine failed: gpu-b (ServerCreateFailedIrrecoverableError)");
    }

    @ParameterizedTest
    @CsvSource({"1, 1, true", "0, 0, false", "1, 0, false"})
    void aMachineDeletedBeforeItHadANodeIsEvidenceUnlessItsSetScaledDown(
            int replicas, int seenAMomentLater, boolean backsOff) {
        ObjectNode set = Capi.LATEST.scalable("MachineSet", PROD, "set", replicas);
        set.withObject("/metadata").put("uid", "set");
        caches.put(set);
        caches.put(Capi.LATEST.ownedBy("MachineSet", "set", "set", machine("gpu-b", "gpu", "b")));

        caches.clusters.clusterApi().machines().remove(PROD.sibling("gpu-b"));
        set.withObject("/spec").put("replicas", seenAMomentLater);
        caches.put(set);

        assertThat(after(1))
                .extracting(BackOff::reason)
                .isEqualTo(backsOff ? List.of("1 Machine failed: gpu-b (deleted before it had a Node)") : List.of());
    }

    @Test
    void aPoolsFailureBindsOnlyThoseWithNothingThereAndOnlyUntilSomethingLaunches() {
        caches.put(ready(machine("web-b", "web", "b")));
        clock.advance(Duration.ofHours(1));
        caches.put(failed(machine("gpu-b", "gpu", "b")));

        BackOff backOff = after(1).get(0);
        assertThat(Stream.of(GPU, WEB, "control-plane").filter(backOff::binds)).containsExactly(GPU, "control-plane");

        caches.put(ready(machine("web-b2", "web", "b")));

        assertThat(Stream.of(GPU, WEB, "control-plane").filter(after(1).get(0)::binds))
                .containsExactly(GPU);
        assertThat(after(400)).as("another pool's success erases nothing").hasSize(1);
    }

    @Test
    void failuresInTwoDomainsKeepTheirBackOffsWhileAThirdIsUntried() {
        for (String domain : List.of("a", "b")) {
            caches.put(condition(
                    machine("gpu-" + domain, "gpu", domain),
                    "InfrastructureReady",
                    "False",
                    "InstanceProvisionFailed"));
        }

        List<BackOff> imposed = after(20);

        assertThat(imposed).extracting(BackOff::domain).containsExactly("a", "b");
        assertThat(after(1)).isEqualTo(imposed);
    }

    @Test
    void aPoolWithABadImageHidesNoOutage() {
        List.of("a", "b", "c").forEach(domain -> caches.put(failed(machine("gpu-" + domain, "gpu", domain))));
        caches.put(condition(withNode(machine("web-b", "web", "b")), "NodeReady", "Unknown", "NodeStatusUnknown"));

        caches.put(condition(withNode(machine("web-b2", "web", "b")), "NodeReady", "Unknown", "NodeStatusUnknown"));

        assertThat(after(60)).isEmpty();
        assertThat(DomainHealth.of(caches.clusters.read(PROD).orElseThrow()).out(Duration.ZERO))
                .containsOnlyKeys("b");
    }

    @Test
    void aReadyNodeBeatsAStaleFailureAndAMachineThatHadANodeDidLaunch() {
        caches.put(failed(ready(machine("restarted", "gpu", "b"))));
        caches.put(ready(machine("web-c", "web", "c")));
        clock.advance(Duration.ofHours(1));
        caches.put(
                failed(condition(withNode(machine("spot", "gpu", "c")), "NodeReady", "Unknown", "NodeStatusUnknown")));

        assertThat(after(3_600)).isEmpty();
        assertThat(caches.clusters
                        .clusterApi()
                        .machines()
                        .get(PROD.sibling("restarted"))
                        .orElseThrow()
                        .isReady())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 1"})
    void controlPlaneMachinesAreSlowOnlyWhereTheOthersHaveNodes(boolean anotherHasANode, int backOffs) {
        for (String domain : List.of("a", "b")) {
            ObjectNode member = machine("cp-" + domain, "", domain);
            member.withObject("/metadata/labels").put(Names.CONTROL_PLANE, "");
            member.withObject("/spec").put("providerID", "x");
            caches.put(domain.equals("a") && anotherHasANode ? ready(member) : member);
        }
        caches.put(ready(machine("web-c", "web", "c")));

        assertThat(after(3_600)).hasSize(backOffs);
    }

    @ParameterizedTest
    @CsvSource({"Running, 0, STARTING", "Updating, 0, NOT_READY", "Deleting, 60, NOT_READY", "Running, 600, NOT_READY"})
    void aChangeOfPhaseDoesNotMakeAnOldNodeNew(String phase, int secondsLater, NodeStatus.State expected) {
        ObjectNode machine = withNode(machine("old", "web", "b"));
        clock.advance(Duration.ofHours(2));
        condition(machine, "NodeReady", "False", "NodeNotReady")
                .withObject("/status")
                .put("phase", phase)
                .put("lastUpdated", clock.instant().plusSeconds(secondsLater).toString());

        assertThat(Machine.of(machine).node().state()).isEqualTo(expected);
    }

    @Test
    void aBackOffThatTheReleasedBuildStoredBindsEveryPool() {
        Dump dump = new Dump(warning -> {
            throw new AssertionError(warning);
        });
        ReleasedRecords.all("back-offs").forEach(object -> dump.add(object, ""));

        assertThat(dump.states(Values.ASSIGN, clock.instant()).get(0).context().backOffs())
                .singleElement()
                .matches(backOff -> backOff.binds(GPU) && backOff.binds("control-plane"));
    }

    @ParameterizedTest
    @CsvSource({
        "-60, NodeStatusUnknown, True, true",
        "10, NodeStatusUnknown, True, false",
        "0, NodeDeleted, False, true",
        "0, NodeDeleted, True, false",
        "10, NodeDeleted, False, false"
    })
    void aMachineThatIsBeingDeletedIsLostIfItsNodeDiedFirst(
            int diedAfterDeletion, String reason, String healthCheck, boolean lost) {
        ObjectNode machine = withNode(machine("web-b", "web", "b"));
        clock.advance(Duration.ofHours(1));
        condition(condition(machine, "HealthCheckSucceeded", healthCheck, "Checked"), "NodeReady", "Unknown", reason)
                .withObject("/metadata")
                .put(
                        "deletionTimestamp",
                        clock.instant().minusSeconds(diedAfterDeletion).toString());
        caches.put(machine);
        ObjectNode deployment = Capi.LATEST.scalable("MachineDeployment", PROD, "web", 2);
        caches.put(deployment);

        after(60);
        assertThat(DomainHealth.of(caches.clusters.read(PROD).orElseThrow()).failures(Duration.ZERO))
                .hasSize(lost ? 1 : 0);
        HealthReport report =
                SufficientNodes.judge(caches.clusters.read(PROD).orElseThrow(), new NodeObservation.FromMachines());
        assertThat(report.reason()).isEqualTo(lost ? HealthReason.NODES_UNAVAILABLE : HealthReason.SCALING_UP);
    }

    @Test
    void aConfirmedFailureBacksOffThoughTheClusterHasNoNodeAtAll() {
        caches.clusters.clusterApi().machines().remove(PROD.sibling("web-a"));
        caches.put(condition(machine("gpu-a", "gpu", "a"), "InfrastructureReady", "False", "InstanceProvisionFailed"));

        assertThat(after(20)).extracting(BackOff::domain).containsExactly("a");
    }

    private List<BackOff> after(int seconds) {
        clock.advance(Duration.ofSeconds(seconds));
        ClusterState state = caches.clusters.read(PROD).orElseThrow();
        entries = new BackOffDecision(
                        state.cluster().domainNames(),
                        tracker.observe(state, new NodeObservation.FromMachines()),
                        DomainHealth.of(state),
                        Map.of(),
                        entries,
                        Fixtures.DEFAULTS,
                        clock.instant())
                .entries();
        return entries.stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }

    private ObjectNode machine(String name, String pool, String domain) {
        ObjectNode machine = Capi.in(domain, Capi.LATEST.worker(PROD, name, pool));
        machine.withObject("/metadata").put("creationTimestamp", clock.instant().toString());
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        return machine;
    }

    private ObjectNode ready(ObjectNode machine) {
        return condition(withNode(machine), "NodeReady", "True", "NodeReady");
    }

    private ObjectNode condition(ObjectNode machine, String type, String status, String reason) {
        machine.withArray("/status/conditions")
                .addObject()
                .put("type", type)
                .put("status", status)
                .put("reason", reason)
                .put("lastTransitionTime", clock.instant().toString());
        return machine;
    }

    private static ObjectNode withNode(ObjectNode machine) {
        machine.withObject("/status/nodeRef").put("name", "node");
        return machine;
    }

    private static ObjectNode failed(ObjectNode machine) {
        machine.withObject("/status").put("failureReason", "CreateError");
        return machine;
    }
}
