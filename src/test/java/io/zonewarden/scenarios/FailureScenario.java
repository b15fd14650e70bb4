package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** With no policy, when a zone or Zonewarden itself fails. */
class FailureScenario extends Scenario {

    @Test
    void aPoolStaysShortWhileADeletionHangsInADarkZone() {
        WorkloadCluster prod = cluster()
                .healthCheck(Duration.ofSeconds(5), Duration.ofMinutes(10))
                .create();
        prod.expectSettled("1/1/1");

        zone("b", DARK);

        await(() -> assertThat(prod.spread(SeenMachine::isDeleting)).isEqualTo("0/1/0"));
        holds(Duration.ofSeconds(10), () -> assertThat(prod.workers()).hasSize(3));
        assertThat(prod.readyWorkers()).isEqualTo("1/0/1");
        zone("b", OK);
        await(() -> assertThat(prod.workers()).hasSize(3).allMatch(SeenMachine::isReady));
    }

    @Test
    @Install(variables = "ZONEWARDEN_PLACEMENT_MODE=Assign", alone = true)
    void machinesAreCreatedWhileZonewardenIsAwayAndPlacedOnceItIsBack() throws IOException {
        zonewarden().uninstall();
        WorkloadCluster prod = cluster().workers(1).create().expectSettled("1/0/0");
        zonewarden().start();
        zonewarden().kill();
        prod.scale(2);
        prod.expectSettled("2/0/0");

        zonewarden().start();
        prod.scale(5);

        await(() -> assertThat(prod.spread(worker -> worker.isWorker()
                        && worker.isReady()
                        && !worker.domain().isEmpty()))
                .isEqualTo("1/1/1"));
    }
}
