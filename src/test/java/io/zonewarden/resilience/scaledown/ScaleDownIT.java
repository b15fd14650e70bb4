package io.zonewarden.resilience.scaledown;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Balanced scale-down on a real API server. The test deletes what is marked, as a MachineSet would. */
@ParameterizedClass
@EnumSource(ApiVersion.class)
class ScaleDownIT {
    private static final String BALANCED = "{scaleDown: Balanced}";
    private static ControlPlane plane;
    private static Service service;
    private static Capi capi;
    private static Machines machines;

    @Parameter
    ApiVersion version;

    @BeforeParameterizedClassInvocation
    static void start(ApiVersion version) throws Exception {
        plane = ControlPlane.shared();
        plane.installClusterApi(version);
        service = new Installation(plane).serve(Map.of());
        capi = new Capi(version);
        machines = new Machines(plane.api(), capi);
    }

    @AfterParameterizedClassInvocation
    static void stop() throws Exception {
        if (plane != null) {
            plane.close();
        }
    }

    @Test
    void nineToSixToThreeStaysEvenWhileTheFirstThreeDrain() {
        PoolObjects pool = new PoolObjects(capi, "nine", BALANCED, "aaabbbccc");
        pool.machines.forEach(
                machine -> machine.withArray("/metadata/finalizers").add("test.zonewarden.io/drain"));
        pool.create(plane.api());

        scale(pool, 6);
        assertThat(Machines.spread(marked(pool))).isEqualTo("1/1/1");
        marked(pool).forEach(machines::delete);
        plane.api().mergePatch(capi.resource("machinesets").at(pool.key), yaml("{spec: {replicas: 3}}"));
        assertThat(Machines.spread(marked(pool))).isEqualTo("1/1/1");
        assertThat(Machines.spread(machines.of(pool.key).stream()
                        .filter(machine -> !machine.markedForDeletion())
                        .toList()))
                .isEqualTo("1/1/1");
    }

    @Test
    void theAutoscalersMachineGoesEvenPastAStaleMarkOfOurs() {
        PoolObjects pool = new PoolObjects(capi, "drained", BALANCED, "aaab");
        PoolObjects.annotate(pool.machines.get(0), Names.DELETE_MACHINE, Marks.stamp(Instant.now()));
        PoolObjects.annotate(pool.machines.get(3), Names.DELETE_MACHINE, "the autoscaler's");
        pool.create(plane.api());

        scale(pool, 3);
        assertThat(marked(pool))
                .extracting(machine -> machine.annotation(Names.DELETE_MACHINE))
                .containsExactly("the autoscaler's");
    }

    @Test
    void marksThatNoScaleDownNeedsAreWithdrawnAndOthersStay() {
        PoolObjects pool = new PoolObjects(capi, "stale", BALANCED, "aaabc");
        pool.set.withObject("/spec").put("replicas", 3);
        PoolObjects.annotate(pool.machines.get(4), Names.DELETE_MACHINE, "");
        pool.create(plane.api());

        JsonNode overdue = PoolObjects.annotate(
                Json.object(), Names.DELETE_MACHINE, Marks.stamp(Instant.now().minus(MarkSweeper.GRACE)));
        List.of("stale-a0", "stale-b3")
                .forEach(
                        name -> plane.api().mergePatch(capi.resource("machines").at(pool.key.sibling(name)), overdue));

        eventually(() -> assertThat(marked(pool))
                .extracting(machine -> machine.key().name())
                .containsExactly("stale-a0", "stale-c4"));
    }

    @Test
    void onlyARealFallUnderThePolicyMarks() {
        PoolObjects pool = new PoolObjects(capi, "quiet", BALANCED, "aabc").create(plane.api());
        PoolObjects blind = new PoolObjects(capi, "blind", "{scaleDown: Default}", "aabc").create(plane.api());
        PoolObjects off =
                new PoolObjects(capi, "switched-off", "{scaleDown: Balanced, mode: 'Off'}", "aabc").create(plane.api());
        PoolObjects paused = new PoolObjects(capi, "paused", BALANCED, "aabc");
        paused.cluster.withObject("/spec").put("paused", true);
        paused.create(plane.api());

        plane.kubectl(
                "patch",
                "machineset",
                "quiet",
                "--type=merge",
                "-p",
                "{\"spec\":{\"replicas\":3}}",
                "--dry-run=server");
        Stream.of(blind, off, paused).forEach(other -> scale(other, 3));
        assertThat(Stream.of(pool, blind, off, paused).flatMap(any -> marked(any).stream()))
                .isEmpty();
    }

    @Test
    void aRiseNeverCallsUsAndAScaleToZeroDoes() {
        PoolObjects pool = new PoolObjects(capi, "zero", BALANCED, "abc").create(plane.api());
        double before = calls();

        scale(pool, 5);
        assertThat(calls()).isEqualTo(before);
        scale(pool, 0);
        assertThat(calls()).isEqualTo(before + 1);
        assertThat(service.metric("zonewarden_scale_down_failures_total")).isZero();
    }

    @Test
    void auditModeOnlyWarns() {
        PoolObjects pool =
                new PoolObjects(capi, "audit", "{scaleDown: Balanced, mode: Audit}", "aabc").create(plane.api());

        assertThat(plane.kubectlWithInput("", "scale", "machineset", "audit", "--replicas=3")
                        .err())
                .contains("Audit mode: would mark for deletion audit-a0 (a)");
        assertThat(marked(pool)).isEmpty();
    }

    private static void scale(PoolObjects pool, int replicas) {
        plane.api()
                .mergePatch(
                        capi.resource("machinesets").at(pool.key, "scale"), yaml("{spec: {replicas: %d}}", replicas));
    }

    private static List<Machine> marked(PoolObjects pool) {
        return machines.of(pool.key).stream()
                .filter(machine -> machine.markedForDeletion() && !machine.deleting())
                .toList();
    }

    /** As the API server counts them. */
    private static double calls() {
        return plane.kubectl("get", "--raw", "/metrics")
                .lines()
                .filter(line -> line.startsWith("apiserver_admission_webhook_request_total")
                        && line.contains("machinesets.zonewarden.io"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
