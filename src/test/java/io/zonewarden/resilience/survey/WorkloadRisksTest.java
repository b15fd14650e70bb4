package io.zonewarden.resilience.survey;

import static io.zonewarden.testing.StandInWorkloads.ZONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadObjects;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each row has a layout that is at risk without b, and its twin that is not. */
class WorkloadRisksTest {
    private static final String REPLACE = "{outage: {action: Replace}}";
    private static final String ANTI =
            "{affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: x}}}]}}}";
    private static final String HARD = "whenUnsatisfiable: DoNotSchedule";

    private final WorkloadObjects cluster = new WorkloadObjects("a0", "b1", "c2", "a3", "b4", "c5");

    static Stream<Arguments> rows() {
        return Stream.of(
                row("single-replica", "{}", Apps.deployment("x", 1), "b1"),
                row("", "{}", Apps.deployment("x", 2), "b1 c2"),
                row("workload-in-one-domain", "{}", Apps.deployment("x", 2), "b1 b4"),
                row("majority-in-one-domain", "{}", Apps.statefulSet("x", 3), "b1 b4 a0"),
                row("", "{}", Apps.statefulSet("x", 3), "a0 b1 c2"),
                arguments("zonal-volume", REPLACE, Apps.onVolume(Apps.statefulSet("x", 1), ZONE, "b"), "b1"),
                arguments(
                        "local-volume",
                        REPLACE,
                        Apps.onVolume(Apps.statefulSet("x", 1), WorkloadNode.HOSTNAME, "b1"),
                        "b1"),
                arguments("", REPLACE, Apps.onVolume(Apps.statefulSet("x", 1), ZONE, "c"), "c2"),
                row("node-selector", REPLACE, Apps.with(three(), "{nodeSelector: {" + ZONE + ": b}}"), "b1 b4 b4"),
                row("hard-spread", "{}", Apps.spread(three(), HARD), "a0 b1 c2"),
                row("", REPLACE, Apps.spread(three(), HARD), "a0 b1 c2"),
                row("", "{}", Apps.spread(three(), HARD + ", nodeTaintsPolicy: Honor"), "a0 b1 c2"),
                row("min-domains", REPLACE, Apps.spread(three(), HARD + ", minDomains: 3"), "a0 b1 c2"),
                row("", REPLACE, Apps.spread(three(), HARD + ", minDomains: 2"), "a0 b1 c2"),
                row("anti-affinity", REPLACE, Apps.with(three(), ANTI.formatted(ZONE)), "a0 b1 c2"),
                row("", "{}", Apps.with(three(), ANTI.formatted(WorkloadNode.HOSTNAME)), "a0 b1 c2"),
                row("no-room-for-pods", "{}", large(), "a0 b1 c2 a3 b4 c5"),
                row("", REPLACE, large(), "a0 b1 c2 a3 b4 c5"),
                arguments("blocking-budget", "{}", List.of(budget(3), three()), "a0 b1 c2"),
                arguments("", "{}", List.of(budget(2), three()), "a0 b1 c2"));
    }

    @ParameterizedTest
    @MethodSource("rows")
    void withoutB(String kind, String policy, List<ObjectNode> objects, String nodes) {
        cluster.run(objects, nodes.split(" "));

        assertThat(survey(policy, cluster.access()).risks())
                .filteredOn(risk -> risk.domain().equals("b"))
                .map(risk -> risk.kind().id())
                .isEqualTo(kind.isEmpty() ? List.of() : List.of(kind));
    }

    @Test
    void itSaysHowManyWorkersAreMissingAndPutsDnsFirst() {
        cluster.run(large(), "a0", "b1", "c2", "a3", "b4", "c5")
                .run(Apps.with(Apps.deployment("coredns", 1), "{containers: [{name: dns}]}"), "c2");

        List<Risk> risks = survey("{}", cluster.access()).risks();

        assertThat(risks.get(0).workload()).get().extracting(Risk.Effect::name).isEqualTo("Deployment default/coredns");
        assertThat(risks.get(1).remedy()).startsWith("add 2 workers");
    }

    @Test
    void aClusterThatCannotBeReadIsUnknown() {
        KubeApi refusing = new KubeApi(() -> {
            throw new ApiException(403, "forbidden");
        });

        assertThat(survey("{}", cluster.access()).verdict()).isEqualTo(Survey.Verdict.YES);
        assertThat(survey("{}", SimulatedWorkloads.accessTo(refusing)).verdict())
                .isEqualTo(Survey.Verdict.UNKNOWN);
    }

    private static Survey survey(String policy, WorkloadAccess access) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "prod", policy, "abcabc");
        pool.machines.forEach(machine -> machine.withObject("/status/nodeRef")
                .put("name", Key.of(machine).name().substring("prod-".length())));
        return WorkloadRisks.survey(pool.state(Instant.parse("2026-06-01T00:00:00Z")), access);
    }

    private static Arguments row(String kind, String policy, ObjectNode app, String nodes) {
        return arguments(kind, policy, List.of(app), nodes);
    }

    private static ObjectNode three() {
        return Apps.deployment("x", 3);
    }

    private static ObjectNode large() {
        return Apps.with(Apps.deployment("x", 6), "{containers: [{name: large, resources: {requests: {cpu: 3500m}}}]}");
    }

    private static ObjectNode budget(int desiredHealthy) {
        return Apps.budget("x", 0)
                .set("status", Json.object().put("expectedPods", 3).put("desiredHealthy", desiredHealthy));
    }
}
