package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.FULL;
import static io.zonewarden.scenarios.ZoneState.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Beside the real cluster-autoscaler, whose timeouts are cut to seconds. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class AutoscalerScenario extends Scenario {
    private static final Duration SEVERAL_TIMEOUTS = Duration.ofSeconds(75);

    private String program;
    private Subprocess autoscaler;

    @BeforeEach
    void requireTheAutoscaler() {
        program = Rig.optionalManager("cluster-autoscaler");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Move", "Leave"})
    void aHeldMachineIsKeptUnlessWeMayNotTouchItsNode(String pods) throws IOException {
        LiveCluster prod = autoscale(live(6), 1, "--scale-down-unready-time=30s", "--scale-down-unneeded-time=1h");
        List<String> originals = prod.machines.workerNames();
        // It takes a Node that is not Ready to be starting, until that is 15 minutes old.
        prod.backdateNodes(Duration.ofHours(1));
        prod.machines.policy("{outage: {action: Hold, after: 5s, pods: " + pods + "}}");

        zone("b", ZoneState.DOWN);

        if (pods.equals("Leave")) {
            await(() -> assertThat(prod.machines.stayingWorkerNames()).hasSize(4));
        } else {
            await(() -> assertThat(prod.nodes())
                    .filteredOn(WorkloadNode::scaleDownDisabled)
                    .hasSize(2));
            holds(
                    SEVERAL_TIMEOUTS,
                    () -> assertThat(prod.machines.stayingWorkerNames()).isEqualTo(originals));
            zone("b", OK);
            prod.expectClean();
            assertThat(prod.nodes()).noneMatch(WorkloadNode::scaleDownDisabled);
        }
    }

    @Test
    void thePoolEndsAtTheSizeThatItsPodsNeed() throws IOException {
        LiveCluster prod = live(6).run(Apps.softSpread(Apps.deployment("web", 23)));
        autoscale(prod, 1, "--scale-down-unready-time=30s", "--scale-down-unneeded-time=20s");
        List<String> originals = prod.machines.workerNames();
        prod.machines.policy(PodScenario.REPLACE);

        zone("b", DARK);

        await(() -> assertThat(prod.zonesOf("web")).hasSize(23).doesNotContain(zone("b")));
        await(() -> assertThat(replicas(prod)).isEqualTo(6));
        holds(
                SEVERAL_TIMEOUTS,
                () -> assertThat(prod.machines.stayingWorkerNames()).containsAll(originals));

        zone("b", OK);

        prod.machines.expectSettled("2/2/2");
        prod.expectServing("web", 23);
        assertThat(replicas(prod)).isEqualTo(6);
    }

    /** With the usual ten minutes for a launch, so that the autoscaler gives up before we do. */
    @Test
    @Install
    void anOriginalStaysWhenTheAutoscalerGivesUpOnItsReplacement() throws IOException {
        LiveCluster prod = live(3, "--zones=" + expand("$b,$c,$d"));
        List<String> originals = prod.machines.workerNames();
        zone("c", FULL);
        zone("d", FULL);
        prod.machines.policy("{domains: [{name: $b, drain: true}]}");
        await(() -> assertThat(prod.machines.workerNames()).hasSize(4));

        // It lists the Machines when it starts, and then only every two minutes.
        autoscale(prod, 1, "--max-node-provision-time=15s", "--scale-down-unneeded-time=1h");

        await(() -> assertThat(replicas(prod)).isEqualTo(2));
        holds(
                Duration.ofSeconds(30),
                () -> assertThat(prod.machines.stayingWorkerNames()).containsAll(originals));
    }

    @Test
    void autoscalingGoesOnWhileAQuotaRefusesTheReplacements() throws IOException {
        LiveCluster prod = live(6);
        List<String> originals = prod.machines.workerNames();
        autoscale(prod, 6, "--max-node-provision-time=45s", "--scale-down-unneeded-time=1h");
        prod.machines.policy(PodScenario.REPLACE);
        JsonNode machines = yaml("{count/machines.cluster.x-k8s.io: 6}");
        apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: " + machines + "}}");
        // The rig runs no controller of quotas.
        kubectl(
                "patch",
                "quota",
                "q",
                "--subresource=status",
                "--type=merge",
                "-p",
                yaml("{status: {hard: %s, used: %s}}", machines, machines).toString());
        zone("b", DARK);

        await(() -> assertThat(events("MachinesDetached")).isNotEmpty());
        holds(Duration.ofSeconds(120), () -> {
            assertThat(autoscaler.log().lines().filter(line -> line.contains("Decreasing size")))
                    .isEmpty();
            assertThat(prod.machines.stayingWorkerNames()).isEqualTo(originals);
        });

        kubectl("delete", "quota", "q");
        zone("b", OK);

        prod.machines.expectSettled("2/2/2");
        prod.expectClean();
        assertThat(prod.machines.workerNames()).isEqualTo(originals);
    }

    private LiveCluster autoscale(LiveCluster cluster, int least, String... flags) {
        String size = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-";
        kubectl(
                "annotate",
                "machinedeployment",
                cluster.machines.pool(),
                size + "min-size=" + least,
                size + "max-size=12");
        Path home = server().directory();
        List<String> command = new ArrayList<>(List.of(
                program,
                "--cloud-provider=clusterapi",
                "--cloud-config=" + home.resolve("kubeconfig"),
                "--kubeconfig=" + home.resolve(cluster.name() + ".kubeconfig"),
                "--node-group-auto-discovery=clusterapi:namespace=" + namespace,
                "--address=127.0.0.1:0",
                "--leader-elect=false",
                "--scan-interval=3s",
                "--scale-down-delay-after-add=5s",
                "--unremovable-node-recheck-timeout=5s",
                "--v=1"));
        command.addAll(List.of(flags));
        autoscaler = new Subprocess(command, Map.of(), home.resolve(cluster.name() + "-autoscaler.log"));
        atTheEnd(autoscaler);
        await(() -> {
            autoscaler.requireAlive();
            assertThat(cluster.kubectl("get", "configmaps", "-n", "kube-system", "-o", "yaml"))
                    .contains(cluster.machines.pool());
        });
        return cluster;
    }

    private int replicas(LiveCluster cluster) {
        return Integer.parseInt(
                kubectl("get", "machinedeployment", cluster.machines.pool(), "-o", "jsonpath={.spec.replicas}"));
    }
}
