package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Pools become even, and stay so. */
class SpreadScenario extends Scenario {

    @Test
    void nineWorkersReachThreeInEachZone() {
        WorkloadCluster prod = cluster().workers(9).create();

        prod.expectSettled("3/3/3");

        assertThat(prod.workers())
                .allMatch(worker -> !worker.annotation("zonewarden.io/reason").isEmpty());
        assertThat(cli("status", "prod").orThrow()).contains("prod-md", zone("b"));
    }

    @Test
    void aRolloutEndsEven() {
        WorkloadCluster prod = cluster().workers(6).create().expectSettled("2/2/2");
        List<String> old = prod.workerNames();

        prod.patchPool("{spec: {rollout: {strategy: {rollingUpdate: {maxSurge: 2}}}}}");
        prod.rollOut();

        await(() -> assertThat(prod.workers()).noneMatch(worker -> old.contains(worker.name())));
        prod.expectSettled("2/2/2");
    }

    @Test
    void aBalancedScaleDownTakesFromTheFullestZone() {
        String weighted = "{scaleDown: Balanced, domains: [{name: $a, weight: 4}]}";
        WorkloadCluster prod = cluster().workers(6).policy(weighted).create().expectSettled("4/1/1");
        prod.policy("{scaleDown: Balanced}");
        // Cluster API alone would now take the newest Machines, which are those in b and c.
        prod.patchPool("{spec: {deletion: {order: Newest}}}");
        prod.scale(8);
        prod.expectSettled("4/2/2");

        prod.scale(6);

        prod.expectSettled("2/2/2");
    }

    @Test
    void rebalancingEvensOutFiveNoneFourOneMachineAtATime() {
        String cordon = "{domains: [{name: $b, cordoned: true}]}";
        WorkloadCluster prod = cluster().workers(9).policy(cordon).create();
        await(() -> assertThat(prod.readyWorkers()).isIn("5/0/4", "4/0/5"));
        IntSupplier lowest = prod.lowestReady(prod.pool());

        prod.policy("{rebalance: {enabled: true, minInterval: 0s}}");

        prod.expectSettled("3/3/3");
        assertThat(events("Rebalancing")).hasSize(3);
        assertThat(lowest.getAsInt()).isEqualTo(8);
    }

    @Test
    void aClusterFromAClusterClassIsSpreadAndScaled() {
        WorkloadCluster prod = cluster().fromClusterClass().workers(3).create().expectSettled("1/1/1");

        prod.scale(6);

        prod.expectSettled("2/2/2");
        assertThat(prod.workers()).allMatch(worker -> worker.pool().equals(prod.pool()));
    }
}
