package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DOWN;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Condition;
import java.time.Duration;
import java.util.function.IntSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under {@code controlPlane: Balance}, beside KubeadmControlPlane, with no command by hand. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class ControlPlaneScenario extends Scenario {
    private static final String BALANCE = "{controlPlane: Balance, outage: {action: Replace, after: 5s}%s}";

    @Test
    void itGoesThroughAZoneThatIsDownAndBack() {
        WorkloadCluster prod =
                cluster().controlPlane(3).policy(BALANCE.formatted("")).create().expectSettled("1/1/1");
        expectMembers(prod, "1/1/1");
        apply("""
                apiVersion: cluster.x-k8s.io/v1beta2
                kind: MachineHealthCheck
                metadata: {name: control-plane}
                spec:
                  clusterName: prod
                  selector: {matchLabels: {cluster.x-k8s.io/control-plane: ""}}
                  checks: {unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 20}, {type: Ready, status: "False", timeoutSeconds: 60}]}
                """);
        IntSupplier lowest = prod.lowestMembers();

        zone("b", DOWN);
        expectMembers(prod, "2/0/1", "1/0/2");
        zone("b", OK);

        expectMembers(prod, "1/1/1");
        assertThat(lowest.getAsInt()).isEqualTo(2);
        assertThat(events("ControlPlaneRollingOut")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itGoesThroughADrainAndBack(boolean fromClass) {
        ClusterBuilder builder = cluster().controlPlane(3).workers(1).policy(BALANCE.formatted(""));
        WorkloadCluster prod = (fromClass ? builder.fromClusterClass() : builder).create();
        expectMembers(prod, "1/1/1");
        IntSupplier lowest = prod.lowestMembers();

        assertThat(cli("drain", "prod", "$b", "--no-wait").orThrow())
                .contains("1 of 3 members", "A rollout moves them out");
        expectMembers(prod, "2/0/1", "1/0/2");
        cli("uncordon", "prod", "$b").orThrow();

        expectMembers(prod, "1/1/1");
        assertThat(lowest.getAsInt()).isEqualTo(3);
        assertThat(events("ControlPlaneRollingOut")).hasSize(2);
    }

    /** A rollout of three takes several waits' time on a busy machine, and passes through other spreads. */
    private static void expectMembers(WorkloadCluster cluster, String... spreads) {
        Awaitility.await()
                .pollInSameThread()
                .atMost(Duration.ofMinutes(12))
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> {
                    assertThat(cluster.spread(machine -> !machine.isWorker())).isIn((Object[]) spreads);
                    assertThat(cluster.machines())
                            .filteredOn(machine -> !machine.isWorker())
                            .allMatch(member -> member.isReady() && !Condition.is(member.json(), "UpToDate", "False"));
                });
    }
}
