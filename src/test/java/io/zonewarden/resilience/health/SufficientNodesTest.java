package io.zonewarden.resilience.health;

import static io.zonewarden.resilience.health.Fixtures.DEFAULTS;
import static io.zonewarden.resilience.health.Fixtures.NOW;
import static io.zonewarden.resilience.health.Fixtures.at;
import static io.zonewarden.resilience.health.Fixtures.down;
import static io.zonewarden.resilience.health.Fixtures.draining;
import static io.zonewarden.resilience.health.Fixtures.failed;
import static io.zonewarden.resilience.health.Fixtures.member;
import static io.zonewarden.resilience.health.Fixtures.pending;
import static io.zonewarden.resilience.health.Fixtures.ready;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.NodeStatus.State;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class SufficientNodesTest {
    private static final Key CLUSTER = new Key("ns", "prod");
    private static final NodeObservation SEEN = new NodeObservation.Listed(Map.of(), Map.of());
    private static final NodeObservation BLIND = new NodeObservation.Failed(HealthReason.UNREACHABLE, "No answer.");
    private static final ObservedDeployment ROLLING =
            new ObservedDeployment("md", "md", 3, 3, true, true, Optional.empty(), Optional.empty());
    private static final ObservedDeployment UNOBSERVED =
            new ObservedDeployment("md", "md", 3, 3, false, false, Optional.empty(), Optional.empty());

    /** Beside a1 and c1, which are ready. */
    static Stream<Arguments> cases() {
        Machine young = member("b2", -5, State.READY, -1);
        return Stream.of(
                row("all ready", wanting(3), HealthReason.NODES_AVAILABLE, ready("b1")),
                row(
                        "4 of 3 in a rollout",
                        ROLLING,
                        HealthReason.ROLLING_OUT,
                        ready("b1"),
                        member("b2", -3, State.STARTING, -1)),
                row(
                        "a surge that is not ready",
                        ROLLING,
                        HealthReason.ROLLING_OUT,
                        ready("b1"),
                        member("b2", -3, State.NOT_READY, -1)),
                row("a drain that hangs", ROLLING, HealthReason.DEADLINE_EXCEEDED, ready("b1"), draining("b0", -15)),
                row("a slow drain amid progress", ROLLING, HealthReason.ROLLING_OUT, young, draining("b0", -60)),
                row("a Machine yet to be made", unavailable(-1), HealthReason.SCALING_UP),
                row("a Machine never made", unavailable(-15), HealthReason.DEADLINE_EXCEEDED),
                row("a Machine on its way", unavailable(-14), HealthReason.SCALING_UP, pending("b1", -14)),
                row("a Machine overdue", wanting(3), HealthReason.DEADLINE_EXCEEDED, pending("b1", -15)),
                row("a scale-down", wanting(2), HealthReason.SCALING_DOWN, draining("b1", -1)),
                row("a new generation", UNOBSERVED, HealthReason.GENERATION_NOT_OBSERVED, ready("b1")),
                row("a failed Machine", unavailable(-1), HealthReason.MACHINES_FAILED, failed("b1", -1)),
                row("unavailable with a Node down", unavailable(-1), HealthReason.DEPLOYMENT_UNHEALTHY, down("b1", -1)),
                row("unavailable for too long", unavailable(-15), HealthReason.DEADLINE_EXCEEDED, ready("b1")),
                row("a status of the same second as the Node", unavailable(-1), HealthReason.SCALING_UP, young),
                row("a status written after the Node was Ready", unavailable(0), HealthReason.SCALING_UP, young),
                row("a status that trails", unavailable(-5), HealthReason.SCALING_UP, young),
                row("a Node not ready", wanting(3), HealthReason.NODES_UNAVAILABLE, down("a2", -1)),
                row("a Node gone", wanting(3), HealthReason.NODES_UNAVAILABLE, member("a2", -60, State.MISSING, -1)),
                row(
                        "a Node cordoned",
                        wanting(3),
                        HealthReason.NODES_UNAVAILABLE,
                        member("a2", -60, State.CORDONED, -50)),
                row("a domain lost, the total met", wanting(2), HealthReason.NODES_UNAVAILABLE, down("b1", -1)),
                row("a Node out of sight", wanting(3), HealthReason.UNREACHABLE, member("b1", -60, State.UNSEEN, -1)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void judges(String name, WorkerCounts counted, HealthReason expected) {
        assertThat(judge(counted, SEEN).reason()).as(name).isEqualTo(expected);
    }

    @Test
    void namesCountsDomainsAndMachines() {
        assertThat(judge(counted(wanting(4), down("b1", -1), down("b2", -1)), new NodeObservation.FromMachines())
                        .detail())
                .isEqualTo(
                        "2 of 4 desired workers available, 4 registered. Domains short of Nodes: b (0 of 2 available)."
                                + " Machines: b1 (Node not ready), b2 (Node not ready)."
                                + " Judged from Machines' node references and conditions; the workload cluster is not read.");
    }

    @Test
    void failingToLookIsUnknownUnlessTheMachinesAlreadyTell() {
        assertThat(judge(counted(wanting(3), down("b1", -60)), BLIND))
                .isEqualTo(HealthReport.uncounted(HealthReason.UNREACHABLE, "No answer."));
        assertThat(judge(counted(wanting(3), failed("b1", -1)), BLIND).detail())
                .isEqualTo("Failed Machines: b1. No answer.");
    }

    @Test
    void scaledToZeroNeedsNoLook() {
        assertThat(judge(new WorkerCounts(List.of(wanting(0)), List.of()), BLIND)
                        .reason())
                .isEqualTo(HealthReason.SCALED_TO_ZERO);
    }

    @Test
    void nothingToJudgeByIsUnknown() {
        HealthReport report = judge(new WorkerCounts(List.of(), List.of()), SEEN);

        assertThat(report.reason()).isEqualTo(HealthReason.NO_WORKERS);
        assertThat(report.state()).isEqualTo(HealthState.UNKNOWN);
    }

    @Test
    void aRolloutStaysProgressingBetweenItsStepsUnlessItRestsThere() {
        Machine fresh = member("b2", -2, State.READY, -1);

        assertThat(after("False", "RollingOut", counted(ROLLING, fresh))).isEqualTo(HealthReason.ROLLING_OUT);
        assertThat(after("False", "RollingOut", counted(wanting(3), fresh))).isEqualTo(HealthReason.NODES_AVAILABLE);
        assertThat(after("False", "RollingOut", counted(ROLLING, ready("b1")))).isEqualTo(HealthReason.NODES_AVAILABLE);
        assertThat(after("True", "NodesAvailable", counted(ROLLING, fresh))).isEqualTo(HealthReason.NODES_AVAILABLE);
    }

    private static HealthReason after(String status, String reason, WorkerCounts counted) {
        Condition published = new Condition("SufficientNodes", status, reason, "", at(-20));
        return new SufficientNodes(counted, SEEN, List.of())
                .judge(Optional.of(published), DEFAULTS.progressDeadline(), NOW)
                .reason();
    }

    @Test
    void replacementsThatNeverJoinDoNotRestartTheDeadline() {
        Optional<Condition> published =
                Optional.of(new Condition("SufficientNodes", "False", "ScalingUp", "", at(-15)));

        HealthReport report = new SufficientNodes(counted(wanting(3), pending("b9", -1)), SEEN, List.of())
                .judge(published, DEFAULTS.progressDeadline(), NOW);

        assertThat(report.reason()).isEqualTo(HealthReason.DEADLINE_EXCEEDED);
    }

    @Test
    void oneDeploymentsSurplusHidesNoOthersLack() {
        ObservedDeployment other =
                new ObservedDeployment("gpu", "gpu", 1, 0, true, false, Optional.empty(), Optional.empty());

        WorkerCounts counted = new WorkerCounts(List.of(wanting(1), other), List.of(ready("a1"), ready("b1")));

        assertThat(judge(counted, SEEN).reason()).isEqualTo(HealthReason.SCALING_UP);
    }

    @Test
    void countsOnlyNodesOfWorkerMachines() {
        ObjectNode controlPlane = Capi.LATEST.controlPlane(CLUSTER, "cp", "v1.34.0");
        controlPlane.withObject("/status/nodeRef").put("name", "cp");
        ObjectNode unreferenced = Fixtures.node("new", "True");
        unreferenced.withObject("/metadata/annotations").put("cluster.x-k8s.io/machine", "w1");
        ObjectNode vanished = Capi.LATEST.worker(CLUSTER, "w2", "md");
        vanished.withObject("/status/nodeRef").put("name", "gone");
        List<Machine> machines = Stream.of(controlPlane, Capi.LATEST.worker(CLUSTER, "w1", "md"), vanished)
                .map(machine -> {
                    machine.withObject("/metadata").put("uid", Key.of(machine).name());
                    return Machine.of(machine);
                })
                .toList();
        List<JsonNode> nodes = List.of(Fixtures.node("cp", "True"), Fixtures.node("stranger", "True"), unreferenced);

        NodeObservation observation = WorkloadReader.look(nodes::forEach, List.of(), machines);
        MachineDeployment deployment =
                MachineDeployment.of(Capi.LATEST.scalable("MachineDeployment", CLUSTER, "md", 2));
        HealthReport report = judge(WorkerCounts.of(List.of(deployment), machines, observation), observation);

        assertThat(report.workers()).contains(new HealthReport.Counts(2, 1, 1));
        assertThat(report.faults()).containsExactly(new HealthReport.Fault("w2", "", "Node missing"));
    }

    @ParameterizedTest
    @EnumSource
    void everyStateCanBeReadBackFromTheCondition(HealthReason reason) {
        Condition published =
                new Condition("SufficientNodes", reason.state().conditionStatus(), reason.text(), "", NOW);

        assertThat(HealthState.of(Optional.of(published))).isEqualTo(reason.state());
    }

    @Test
    void aLargeOutageMakesAShortMessage() {
        Machine[] lost =
                IntStream.range(0, 5_000).mapToObj(i -> down("b" + i, -1)).toArray(Machine[]::new);

        assertThat(judge(counted(wanting(5_002), lost), SEEN).detail())
                .endsWith(" and 4995 more.")
                .hasSizeLessThan(300);
    }

    @Test
    void healthyMeansExactlyTheDesiredWorkersAllAvailableInAnyOrder() {
        Random random = new Random(6);
        for (int round = 0; round < 2_000; round++) {
            List<Machine> workers = new ArrayList<>();
            for (int i = random.nextInt(5); i > 0; i--) {
                State state =
                        random.nextBoolean() ? State.READY : State.values()[random.nextInt(State.values().length)];
                workers.add(member("abc".charAt(random.nextInt(3)) + "" + i, -random.nextInt(30), state, 0));
            }
            List<ObservedDeployment> deployments = List.of(wanting(random.nextInt(5)));

            HealthReport report = judge(new WorkerCounts(deployments, workers), SEEN);
            Collections.shuffle(workers, random);

            assertThat(judge(new WorkerCounts(deployments, workers), SEEN)).isEqualTo(report);
            assertThat(report.state() == HealthState.HEALTHY)
                    .as("%s", workers)
                    .isEqualTo(workers.size() == deployments.get(0).desired()
                            && workers.stream().allMatch(worker -> worker.node().state() == State.READY));
            assertThat(judge(new WorkerCounts(deployments, workers), BLIND).state())
                    .isNotEqualTo(HealthState.UNHEALTHY);
        }
    }

    private static Arguments row(String name, ObservedDeployment deployment, HealthReason expected, Machine... more) {
        return arguments(name, counted(deployment, more), expected);
    }

    private static WorkerCounts counted(ObservedDeployment deployment, Machine... more) {
        return new WorkerCounts(
                List.of(deployment),
                Stream.concat(Stream.of(ready("a1"), ready("c1")), Stream.of(more))
                        .toList());
    }

    private static ObservedDeployment wanting(int desired) {
        return new ObservedDeployment("md", "md", desired, desired, true, false, Optional.empty(), Optional.empty());
    }

    private static ObservedDeployment unavailable(long since) {
        Condition available = new Condition("Available", "False", "NotAvailable", "", at(since));
        return new ObservedDeployment("md", "md", 3, 2, true, false, Optional.of(available), Optional.empty());
    }

    private static HealthReport judge(WorkerCounts counted, NodeObservation observation) {
        return new SufficientNodes(counted, observation, List.of())
                .judge(Optional.empty(), DEFAULTS.progressDeadline(), NOW);
    }
}
