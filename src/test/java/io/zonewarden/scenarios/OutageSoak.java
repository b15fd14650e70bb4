package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Apps;
import io.zonewarden.testing.ProcessUsage;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An hour of outages that come and go. Run it with {@code mvn verify -Pscenarios -Dit.test=OutageSoak}. */
@Install(variables = {OutageScenario.TIMEOUT, OutageScenario.GRACE})
class OutageSoak extends Scenario {

    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 60));
    private static final List<ZoneState> FAILURES = List.of(ZoneState.DOWN, ZoneState.DARK, ZoneState.OFF);

    @Test
    void measure() throws IOException {
        LiveCluster prod = live(6).run(Apps.hardSpread(Apps.deployment("web", 6)));
        prod.machines.expectSettled("2/2/2").policy(PodScenario.REPLACE);
        List<String> originals = prod.machines.workerNames();
        Instant began = Instant.now();
        System.out.println("| Minute | Outages | Live heap MB | Threads | Open files | Metric series |");
        for (int outages = 1; Instant.now().isBefore(began.plus(LENGTH)); outages++) {
            String letter = outages % 2 == 0 ? "b" : "c";
            zone(letter, FAILURES.get(outages % FAILURES.size()));
            await(() -> assertThat(prod.zonesOf("web")).hasSize(6).doesNotContain(zone(letter)));
            zone(letter, ZoneState.OK);
            prod.machines.expectSettled("2/2/2");
            prod.expectClean();
            await(() -> assertThat(cli("outages").exitCode()).isZero());
            assertThat(prod.machines.workerNames()).isEqualTo(originals);
            report(Duration.between(began, Instant.now()), outages);
        }
    }

    private void report(Duration elapsed, int outages) {
        Service service = zonewarden().service();
        ProcessUsage usage = ProcessUsage.of(service);
        System.out.printf(
                "| %d | %d | %.1f | %d | %d | %d |%n",
                elapsed.toMinutes(),
                outages,
                usage.liveHeapBytes() / 1e6,
                usage.threads(),
                usage.openFiles(),
                service.metrics().lines().filter(line -> !line.startsWith("#")).count());
    }
}
