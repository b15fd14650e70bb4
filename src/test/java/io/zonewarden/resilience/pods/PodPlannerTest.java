package io.zonewarden.resilience.pods;

import static io.zonewarden.testing.StandInWorkloads.ZONE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.resilience.workloads.NodeChanges;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadObjects;
import io.zonewarden.simulation.StoredObject;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Zone b is out and due. Its Nodes b1 and b2 are dead, unless a test says otherwise. */
class PodPlannerTest {
    private static final String ANTI =
            "{affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: x}}}]}}}";

    private final WorkloadObjects cluster = new WorkloadObjects("a1", "a2", "b1", "b2", "b3", "c1", "c2");

    PodPlannerTest() {
        cluster.kill("b1", "b2", "b3");
    }

    static Stream<Arguments> podsThatStay() {
        return Stream.of(
                arguments("NoController", List.of(app().put("kind", "Bare"))),
                arguments("Toleration", List.of(Apps.with(app(), "{tolerations: [{operator: Exists}]}"))),
                arguments(
                        "Toleration",
                        List.of(
                                Apps.with(
                                        app(),
                                        "{tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 301}]}"))),
                arguments(
                        "NodeSelector", List.of(Apps.with(app(), "{nodeSelector: {topology.kubernetes.io/zone: b}}"))),
                arguments("AntiAffinity", List.of(Apps.with(app(), ANTI.formatted(ZONE)))),
                arguments("MinDomains", List.of(Apps.spread(app(), "whenUnsatisfiable: DoNotSchedule, minDomains: 3"))),
                arguments("ZonalVolume", Apps.onVolume(app(), ZONE, "b")),
                arguments("LocalVolume", Apps.onVolume(app(), WorkloadNode.HOSTNAME, "b1")));
    }

    @ParameterizedTest
    @MethodSource
    void podsThatStay(String reason, List<ObjectNode> objects) {
        cluster.run(objects, "a1", "b1", "c1");

        PodPlanner plan = plan("fence: Always");

        assertThat(plan.removals()).isEmpty();
        assertThat(plan.edits()).isEmpty();
        assertThat(plan.affected().get("b"))
                .map(WorkloadImpact.Affected::reason)
                .containsExactly(reason);
    }

    static Stream<ObjectNode> podsThatMove() {
        return Stream.of(
                app(),
                Apps.softSpread(app()),
                Apps.spread(app(), "whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Ignore, minDomains: 2"),
                Apps.with(
                        app(),
                        "{tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}]}"),
                Apps.with(app(), ANTI.formatted(WorkloadNode.HOSTNAME)),
                Apps.with(app(), "{containers: [{name: large, resources: {requests: {memory: 1Ti}}}]}"));
    }

    @ParameterizedTest
    @MethodSource
    void podsThatMove(ObjectNode app) {
        cluster.run(app, "a1", "b1", "c1");

        assertThat(plan("").removals())
                .map(removal -> removal.pod().name() + " " + removal.way())
                .containsExactly("x-1 DELETE");
    }

    @Test
    void aDaemonSetsPodIsNeitherMovedNorMissed() {
        cluster.run(app().put("kind", "DaemonSet"), "a1", "b1");

        assertThat(plan("").removals()).isEmpty();
        assertThat(plan("").affected().get("b")).isEmpty();
    }

    @Test
    void onlyTheKeyThatASpreadUsesComesOff() {
        cluster.server
                .all("nodes")
                .forEach(node -> node.edit("/metadata/labels")
                        .put("disk.example/zone", node.name().substring(0, 1)));
        ObjectNode app = Apps.hardSpread(app());
        app.withObject("/spec/template/spec/topologySpreadConstraints/0").put("topologyKey", "disk.example/zone");
        cluster.run(app, "a1", "b1", "c1");

        assertThat(plan("").edits())
                .hasSize(3)
                .allMatch(edit -> edit.wanted().labelsOff().equals(Map.of("disk.example/zone", "b")));
    }

    @ParameterizedTest
    @CsvSource({"false, false, 0", "true, false, 3", "true, true, 0"})
    void aLiveNodeLosesItsLabelOnlyIfItIsTaintedAndNothingThereSelectsByIt(
            boolean tainted, boolean selected, int edits) {
        cluster.node("b3").edit("/status/conditions/0").put("status", "True");
        if (tainted) {
            cluster.node("b3").edit("/spec").withArray("taints").add(yaml("{key: dedicated, effect: NoSchedule}"));
        }
        if (selected) {
            cluster.run(
                    Apps.with(
                            Apps.deployment("agent", 1).put("kind", "DaemonSet"),
                            "{nodeSelector: {topology.kubernetes.io/zone: b}}"),
                    "b3");
        }
        cluster.run(Apps.hardSpread(app()), "a1", "b1", "c1");

        assertThat(plan("").edits()).hasSize(edits);
        assertThat(plan("").affected().get("b").get(0).reason()).isEqualTo(selected ? "HardSpread" : "");
    }

    @Test
    void alwaysFencesWhereAPodWaitsAndKeepsOtherTaints() {
        cluster.node("b1")
                .edit("/spec")
                .withArray("taints")
                .add(yaml("{key: theirs, effect: NoExecute, timeAdded: '2026-01-01T00:00:00Z'}"));
        JsonNode before = cluster.node("b1").json.path("spec").deepCopy();
        cluster.run(Apps.statefulSet("db", 1), "b1").run(app(), "b2");

        PodPlanner plan = plan("fence: Always");
        new PodExecutor(cluster.server).execute(plan.edits(), plan.removals());

        assertThat(plan.record().changed()).containsExactly("b1");
        assertThat(cluster.server.all("pods")).map(StoredObject::name).containsExactly("x-0");
        WorkloadNode fenced = cluster.snapshot().node("b1").orElseThrow();
        assertThat(fenced.taints()).map(Taint::key).containsExactly("theirs", Taint.OUT_OF_SERVICE);
        fenced.change(cluster.server, NodeChanges.NONE);
        assertThat(cluster.node("b1").json.path("spec")).isEqualTo(before);
    }

    @Test
    void whatSomebodyElseHasDoneIsNotUndone() {
        cluster.node("b1")
                .edit("/spec")
                .put("unschedulable", true)
                .withArray("taints")
                .add(yaml("{key: %s, effect: NoExecute}", Taint.OUT_OF_SERVICE));
        JsonNode before = cluster.node("b1").json.path("spec").deepCopy();
        cluster.snapshot()
                .node("b1")
                .orElseThrow()
                .change(cluster.server, new NodeChanges(Map.of(ZONE, "b"), true, false, true, false));
        cluster.node("b1").edit("/metadata/labels").put(ZONE, "renamed");

        cluster.snapshot().node("b1").orElseThrow().change(cluster.server, NodeChanges.NONE);

        assertThat(cluster.node("b1").json.path("spec")).isEqualTo(before);
        assertThat(cluster.snapshot().node("b1").orElseThrow().labels()).containsEntry(ZONE, "renamed");
        assertThat(cluster.node("b1").json.at("/metadata/annotations")).isEmpty();
    }

    @Test
    void noPodIsRemovedFromANodeThatHasChangedSinceItWasRead() {
        cluster.run(Apps.statefulSet("db", 1), "b1");
        PodPlanner plan = plan("fence: Always");
        cluster.node("b1").edit("/status/conditions/0").put("status", "True");

        new PodExecutor(cluster.server).execute(plan.edits(), plan.removals());

        assertThat(cluster.server.all("pods")).singleElement().matches(pod -> !pod.deleting());
    }

    private static ObjectNode app() {
        return Apps.deployment("x", 3);
    }

    private PodPlanner plan(String more) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "prod", "{outage: {action: Replace, " + more + "}}", "ac");
        Cluster owner = Cluster.of(pool.cluster);
        Instant since = Instant.parse("2026-01-01T00:00:00Z");
        return new PodPlanner(
                pool.state(
                        since.plusSeconds(600),
                        OutageFormat.write(Outage.open(owner, "b", Outage.Cause.DETECTED, since, "", ""), owner)),
                cluster.snapshot());
    }
}
