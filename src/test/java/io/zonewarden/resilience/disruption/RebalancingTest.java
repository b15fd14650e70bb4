package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.PoolObjects.annotate;
import static io.zonewarden.testing.PoolObjects.fail;
import static io.zonewarden.testing.PoolObjects.markDeleting;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.RebalanceStatus.State;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RebalancingTest {
    private final PoolObjects uneven = new PoolObjects(Capi.LATEST, "p", "{rebalance: {enabled: true}}", "aaac");
    private final FakeClock clock = new FakeClock();

    private DisruptionPlan next(LastMove... last) {
        return Disruptions.plan(uneven.state(
                clock.instant(),
                Stream.of(last)
                        .map(move -> MoveFormat.RECORDS.configMap("ours", Cluster.of(uneven.cluster), move))
                        .toArray(JsonNode[]::new)));
    }

    /** The one command of the plan, which stores a record. */
    private Command stored(LastMove... last) {
        List<Command> commands = next(last).commands(command -> command.record().isPresent());
        assertThat(commands).hasSize(1);
        return commands.get(0);
    }

    private static EventReason outcome(Command finish) {
        return finish.done().orElseThrow().reason();
    }

    private State stateAfter(LastMove last) {
        assertThat(next(last).commands(command -> command.record().isPresent())).isEmpty();
        return next(last).rebalancing().state();
    }

    private LastMove start() {
        assertThat(stored().actions()).singleElement().isInstanceOf(Action.Delete.class);
        return stored().record().orElseThrow();
    }

    private Command replaceIn(String domain, LastMove move) {
        uneven.machines.set(0, Capi.in(domain, uneven.worker("replacement")));
        return stored(move);
    }

    private static Arguments held(String reason, Consumer<PoolObjects> bend) {
        return arguments(State.HELD, reason, bend);
    }

    private static Arguments idle(Consumer<PoolObjects> bend) {
        return arguments(State.IDLE, "", bend);
    }

    private static ObjectNode another(PoolObjects pool, ObjectNode machine) {
        pool.machines.add(machine);
        return machine;
    }

    private static void versions(PoolObjects pool, String template, String controlPlane) {
        pool.set.withObject("/spec/template/spec").put("version", template);
        another(pool, Capi.LATEST.controlPlane(pool.key, "cp", controlPlane));
    }

    static Stream<Arguments> holds() {
        return Stream.of(
                held(
                        "its Cluster is paused",
                        pool -> pool.cluster.withObject("/spec").put("paused", true)),
                held("its Cluster is being deleted", pool -> markDeleting(pool.cluster)),
                held(
                        "MachineDeployment p is paused",
                        pool -> pool.deployment.withObject("/spec").put("paused", true)),
                held("MachineDeployment p is being deleted", pool -> markDeleting(pool.deployment)),
                held("MachineSet p is paused", pool -> annotate(pool.set, Names.PAUSED, "")),
                held("MachineSet p is being deleted", pool -> markDeleting(pool.set)),
                held(
                        "may not create Machines",
                        pool -> annotate(pool.set, "cluster.x-k8s.io/disable-machine-create", "true")),
                held("it is scaling", pool -> pool.set.withObject("/spec").put("replicas", 5)),
                held(
                        "it is scaling",
                        pool -> pool.deployment.withObject("/spec").put("replicas", 3)),
                held(
                        "it is rolling out",
                        pool -> pool.deployment.withObject("/metadata").put("generation", 2)),
                held(
                        "it is rolling out",
                        pool -> pool.deployment.withObject("/status").put("upToDateReplicas", 3)),
                held("it is rolling out", pool -> fail(pool.machines.get(3), "UpToDate")),
                held(
                        "only 3 of its 4",
                        pool -> pool.deployment.withObject("/status").put("availableReplicas", 3)),
                held("only 3 of its 4", pool -> pool.set.withObject("/status").put("availableReplicas", 3)),
                held("p-c3 has no healthy Node", pool -> pool.machines.get(3).remove("status")),
                held("p-c3 is marked for deletion", pool -> annotate(pool.machines.get(3), Names.DELETE_MACHINE, "")),
                held(
                        "other is being deleted",
                        pool -> markDeleting(another(pool, Capi.LATEST.machine(pool.key, "other")))),
                held(
                        "the control plane is rolling out",
                        pool -> fail(another(pool, Capi.LATEST.controlPlane(pool.key, "cp", "v1")), "UpToDate")),
                held("version v1.33.4 and the control plane v1.34.0", pool -> versions(pool, "v1.33.4", "v1.34.0")),
                held("version v1.34.0 and the control plane v1.34.1", pool -> versions(pool, "v1.34.0", "v1.34.1")),
                held("names the failure domain a", pool -> Capi.in("a", pool.set.withObject("/spec/template"))),
                held(
                        "updated in place",
                        pool -> annotate(
                                pool.set,
                                "in-place-updates.internal.cluster.x-k8s.io/move-machines-to-machineset",
                                "next")),
                held(
                        "has a providerID",
                        pool -> pool.set.withObject("/spec/template/spec").put("providerID", "x")),
                held("no MachineSet", pool -> pool.set.withObject("/metadata").put("uid", "another")),
                held("placement is Off", pool -> annotate(pool.set.withObject("/spec/template"), Marks.MODE, "Off")));
    }

    static Stream<Arguments> nonMoves() {
        Consumer<PoolObjects> audit = pool -> pool.policy.withObject("/spec").put("mode", "Audit");
        Consumer<PoolObjects> disable = pool -> pool.policy.remove("spec");
        return Stream.of(
                arguments(State.AUDITING, "would make the move of Machine p-a0", audit),
                arguments(State.DISABLED, "", disable),
                idle(pool -> pool.machines.forEach(machine -> annotate(machine, Marks.STAY, "true"))),
                idle(pool -> pool.machines.forEach(machine -> annotate(machine, Names.PAUSED, ""))),
                idle(pool -> pool.machines.forEach(machine -> annotate(machine, Marks.MODE, "Off"))),
                idle(pool -> pool.machines.forEach(
                        machine -> machine.withObject("/metadata/labels").put(Names.CONTROL_PLANE, ""))),
                idle(pool -> pool.machines.forEach(
                        machine -> machine.withObject("/metadata").remove("ownerReferences"))),
                idle(pool -> pool.machines.forEach(machine -> Capi.in("", machine))),
                idle(pool -> pool.cluster.remove("status")),
                idle(pool -> Stream.of("b", "c")
                        .forEach(domain -> pool.backOffs.add(Values.backOff(domain, Instant.EPOCH, 1, "on trial")))),
                idle(pool -> fail(
                        another(pool, Capi.in("b", Capi.LATEST.machine(pool.key, "sick"))), "HealthCheckSucceeded")));
    }

    @ParameterizedTest(name = "{index}: {0} {1}")
    @MethodSource({"holds", "nonMoves"})
    void deletesNothing(State state, String reason, Consumer<PoolObjects> bend) {
        assertThat(start().machine()).isEqualTo("p-a0");
        bend.accept(uneven);

        assertThat(next().commands(any -> true)).isEmpty();
        assertThat(next().rebalancing().state()).isEqualTo(state);
        assertThat(next().rebalancing().reason()).contains(reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1.34.0", ""})
    void theControlPlanesVersionOrNoneHoldsNothing(String template) {
        versions(uneven, template, "v1.34.0");

        assertThat(start().machine()).isEqualTo("p-a0");
    }

    @Test
    void aSuffixOnTheVersionOfAControlPlaneMachineHoldsNothing() {
        versions(uneven, "v1.34.0", "v1.34.0+k0s.0");

        assertThat(start().machine()).isEqualTo("p-a0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1.34.1 | spec: {version: v1.34.1+k0s.0}, status: {version: v1.34.1-k0s.0} | '' | ''
            v1.34.1 | spec: {version: '1.34'}                                          | '' | ''
            v1.34.1 | spec: {}, status: {version: v1.20.0}                             | '' | ''
            v1.34.1 | spec: {version: v1.34.10}                                        | '' | and the control plane v1.34.10
            v1.33.4 | spec: {version: '1.34'}                                          | '' | and the control plane 1.34
            v1.34.1 | spec: {version: v1.34.1}, status: {version: v1.33.4}             | '' | between the versions v1.33.4 and v1.34.1
            v1.34.1 | spec: {version: v1.34.1}, status: {versions: [{version: v1.33.4}]} | '' | between the versions v1.33.4 and v1.34.1
            v1.34.1 | spec: {version: v1.34.1}                                    | v1.35.0 | between the versions v1.35.0 and v1.34.1
            """)
    void aDumpsControlPlaneObjectIsCompared(String template, String controlPlane, String topology, String hindrance) {
        uneven.set.withObject("/spec/template/spec").put("version", template);
        uneven.cluster.withObject("/spec/topology").put("version", topology);
        ObjectNode object = hostedControlPlane(uneven, controlPlane);

        RebalanceStatus preview =
                new Preview(uneven.state(clock.instant(), object), Replacements.unchecked()).rebalancing();

        assertThat(preview.next().isPresent()).isEqualTo(hindrance.isEmpty());
        assertThat(preview.reasonFor("MachineDeployment/p")).contains(hindrance);
    }

    @Test
    void aDrainPassesAVersionDifference() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{domains: [{name: c, drain: true}]}", "abc");
        pool.set.withObject("/spec/template/spec").put("version", "v1.33.4");

        ClusterState state = pool.state(clock.instant(), hostedControlPlane(pool, "spec: {version: v1.33.5}"));

        assertThat(new Preview(state, Replacements.unchecked()).drain("c"))
                .map(DrainingMachine::state)
                .containsExactly(DrainingMachine.State.NEXT);
    }

    private static ObjectNode hostedControlPlane(PoolObjects pool, String fields) {
        pool.cluster
                .withObject("/spec")
                .set("controlPlaneRef", yaml("{apiGroup: g, kind: KamajiControlPlane, name: cp}"));
        return yaml(
                "{apiVersion: g/v1, kind: KamajiControlPlane, metadata: {namespace: default, name: cp}, %s}", fields);
    }

    @Test
    void aRecordDoesNotBindAClusterThatOnlySharesTheName() {
        LastMove move = start();
        ClusterRecord<LastMove> record =
                MoveFormat.RECORDS.read(MoveFormat.RECORDS.configMap("ours", withUid("first"), move));

        assertThat(record.about(withUid("first"))).contains(move);
        assertThat(record.about(withUid("second"))).isEmpty();
    }

    private Cluster withUid(String uid) {
        ObjectNode cluster = uneven.cluster.deepCopy();
        cluster.withObject("/metadata").put("uid", uid);
        return Cluster.of(cluster);
    }

    @Test
    void anotherGoesForOneThatStays() {
        annotate(uneven.machines.get(0), Marks.STAY, "true");
        annotate(uneven.machines.get(1), Marks.STAY, "false");

        assertThat(start().machine()).isEqualTo("p-a1");
    }

    @Test
    void aMoveIsInFlightUntilItsReplacementHasANode() {
        LastMove move = start();
        clock.advance(Duration.ofHours(1));
        markDeleting(uneven.machines.get(0));
        assertThat(stateAfter(move)).isEqualTo(State.MOVING);
        uneven.machines.remove(0);
        assertThat(stateAfter(move)).isEqualTo(State.MOVING);
        uneven.machines.add(0, Capi.in("b", uneven.worker("new")).without("status"));
        assertThat(stateAfter(move)).isEqualTo(State.MOVING);

        assertThat(outcome(replaceIn("b", move))).isEqualTo(EventReason.REBALANCED);
    }

    @Test
    void aPoolThatARolloutHasEmptiedStillOwesItsReplacement() {
        LastMove move = start();
        uneven.machines.clear();
        uneven.set.withObject("/spec").put("replicas", 0);
        assertThat(stateAfter(move)).isEqualTo(State.MOVING);

        uneven.deployment.withObject("/spec").put("replicas", 0);
        assertThat(outcome(stored(move))).isEqualTo(EventReason.REBALANCE_INCONCLUSIVE);
    }

    @Test
    void aDeletionThatNeverCameIsGivenUpAndSpendsTheInterval() {
        LastMove move = start();
        assertThat(stateAfter(move)).isEqualTo(State.MOVING);
        clock.advance(Duration.ofMinutes(9));
        LastMove over = stored(move).record().orElseThrow();

        assertThat(stateAfter(over)).isEqualTo(State.WAITING);
        assertThat(next(over).recheck()).contains(Duration.ofMinutes(1));
        clock.advance(Duration.ofMinutes(1));
        assertThat(outcome(stored(over))).isEqualTo(EventReason.REBALANCING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "", "unpublished"})
    void aMoveThatDoesNotHelpStopsItUntilThePolicyChanges(String landed) {
        Command finish = replaceIn(landed, start());
        LastMove stopped = finish.record().orElseThrow();
        clock.advance(Duration.ofDays(1));

        assertThat(outcome(finish)).isEqualTo(EventReason.REBALANCE_STOPPED);
        assertThat(stateAfter(stopped)).isEqualTo(State.STOPPED);
        uneven.policy.withObject("/spec/rebalance").put("minInterval", "11m");
        assertThat(stored(stopped)).isEqualTo(Command.store(stopped.in(LastMove.Phase.OVER), Optional.empty()));
    }

    @Test
    void aPinnedTemplateHoldsThePool() {
        RebalanceStatus status = Planner.plan(
                        uneven.state(clock.instant()),
                        (state, machine, set) -> Eligibility.blocked(BlockReason.PINNED, "it is pinned"))
                .rebalancing();

        assertThat(status.state()).isEqualTo(State.HELD);
        assertThat(status.reason()).contains("it is pinned");
    }

    @Test
    void anOutcomeGivesTheCountsBeforeAndAfter() {
        assertThat(replaceIn("", start()).done().orElseThrow().text())
                .contains("(before: a=3 c=1; now: (no domain)=1 a=2 c=1)");
    }

    @Test
    void aMissProvesNothingWhenThePolicyChangedMeanwhile() {
        LastMove move = start();
        uneven.policy.withObject("/spec/rebalance").put("minInterval", "11m");

        assertThat(outcome(replaceIn("a", move))).isEqualTo(EventReason.REBALANCE_INCONCLUSIVE);
    }

    @Test
    void aMissProvesNothingWhenTheTargetWasDown() {
        LastMove move = start();
        uneven.backOffs.add(Values.backOff("b", Instant.parse("9999-01-01T00:00:00Z"), 1, "down"));
        LastMove disturbed = stored(move).record().orElseThrow();
        uneven.backOffs.clear();

        assertThat(outcome(replaceIn("a", disturbed))).isEqualTo(EventReason.REBALANCE_INCONCLUSIVE);
    }

    @Test
    void aMissProvesNothingWhenAnotherMachineWasReplacedToo() {
        LastMove move = start();
        uneven.machines.set(3, Capi.in("b", uneven.worker("repaired")));

        assertThat(outcome(replaceIn("a", move))).isEqualTo(EventReason.REBALANCE_INCONCLUSIVE);
    }

    @Test
    void theRecordSurvivesItsConfigMapAndADamagedOneReadsAsNone() {
        LastMove move = start();
        ObjectNode configMap = MoveFormat.RECORDS.configMap("ours", withUid("first"), move);
        assertThat(MoveFormat.RECORDS.read(configMap).contents()).contains(move);

        for (String field : List.of("format", "phase", "at", "before", "machineSetGeneration")) {
            ObjectNode damaged = configMap.deepCopy();
            damaged.withObject("/data").put(field, "{");
            assertThat(MoveFormat.RECORDS.read(damaged).contents()).as(field).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                            | true
            {matchLabels: {team: x}}                                      | true
            {matchLabels: {team: z}}                                      | false
            {matchExpressions: [{key: team, operator: In, values: [x]}]}    | true
            {matchExpressions: [{key: team, operator: NotIn, values: [x]}]} | false
            {matchExpressions: [{key: tier, operator: NotIn, values: [x]}]} | true
            {matchExpressions: [{key: tier, operator: Exists}]}             | false
            {matchExpressions: [{key: tier, operator: DoesNotExist}]}       | true
            """)
    void readsTheWebhooksSelectors(String selector, boolean selected) {
        assertThat(ReplacementCheck.selects(yaml(selector), yaml("{team: x}"))).isEqualTo(selected);
    }
}
