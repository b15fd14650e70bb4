package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Moves that never leave a pool short. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class SurgeScenario extends Scenario {
    @Test
    void aDrainEmptiesItsZoneAndSurgeRebalancingFillsItAgain() {
        WorkloadCluster prod = cluster().workers(6).create().expectSettled("2/2/2");
        IntSupplier lowest = prod.lowestReady();

        prod.policy("{domains: [{name: $c, drain: true}], rebalance: {maxConcurrent: 2}}");
        prod.expectSettled("3/3/0");
        prod.policy("{rebalance: {enabled: true, strategy: Surge, minInterval: 0s}}");

        OutageScenario.expectClean(prod.expectSettled("2/2/2"));
        assertThat(lowest.getAsInt()).isEqualTo(6);
    }

    @Test
    void aMoveIntoAFullZoneIsUndoneAndGoesElsewhere() {
        WorkloadCluster prod = cluster().create().expectSettled("1/1/1");
        IntSupplier lowest = prod.lowestReady();
        zone("b", FULL);

        prod.policy("{domains: [{name: $c, drain: true}, {name: $b, weight: 4}]}");

        OutageScenario.expectClean(prod.expectSettled("2/1/0"));
        assertThat(events("MoveFailed")).singleElement().asString().contains(zone("b") + " is backed off");
        assertThat(lowest.getAsInt()).isEqualTo(3);
    }

    @Test
    @Install(
            alone = true,
            variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
    void aLeaderThatIsKilledInMidMoveLosesNothing() throws IOException {
        WorkloadCluster prod = cluster().workers(6).create().expectSettled("2/2/2");
        IntSupplier lowest = prod.lowestReady();
        prod.policy("{domains: [{name: $c, drain: true}]}");
        await(() -> assertThat(prod.workers()).hasSize(7));

        zonewarden().kill();
        zonewarden().start();

        OutageScenario.expectClean(prod.expectSettled("3/3/0"));
        assertThat(events("MoveStarted")).hasSize(2);
        assertThat(lowest.getAsInt()).isEqualTo(6);
    }
}
