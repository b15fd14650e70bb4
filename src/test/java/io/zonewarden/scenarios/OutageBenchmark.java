package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The time from a zone's failure to full capacity, under Replace and with Cluster API alone. Every timeout is a fifth of
 * its default, or of Cluster API's example. Run it with {@code mvn verify -Pscenarios -Dit.test=OutageBenchmark}.
 */
@Install(
        variables = {
            "ZONEWARDEN_PROVISION_TIMEOUT=120s",
            "ZONEWARDEN_NOT_READY_GRACE=6s",
            "ZONEWARDEN_BACKOFF_INITIAL=60s"
        })
class OutageBenchmark extends Scenario {
    private static final Duration AFTER = Duration.ofSeconds(24);
    private static final Duration LIMIT = Duration.ofSeconds(200);
    private static final int WORKERS = 9;

    @ParameterizedTest
    @CsvSource({"DARK, true", "DARK, false", "DOWN, true", "DOWN, false", "FULL, true", "FULL, false"})
    void measure(ZoneState state, boolean replace) throws InterruptedException {
        boolean grows = state == ZoneState.FULL;
        WorkloadCluster prod = cluster()
                .workers(grows ? 3 : WORKERS)
                .healthCheck(Duration.ofSeconds(60), Duration.ofSeconds(120))
                .policy("{outage: {action: %s, after: %ds}}"
                        .formatted(replace ? "Replace" : "Report", AFTER.toSeconds()))
                .create()
                .expectSettled(grows ? "1/1/1" : "3/3/3");

        Instant began = Instant.now();
        zone("b", state);
        prod.scale(WORKERS);
        await(() ->
                assertThat(prod.workers()).hasSizeGreaterThanOrEqualTo(WORKERS).anyMatch(worker -> !worker.isReady()));
        if (!replace) {
            // The Machines are spread as with us, and from here on Cluster API is alone.
            prod.policy("{mode: 'Off'}");
        }
        while (ready(prod) < WORKERS && Instant.now().isBefore(began.plus(LIMIT))) {
            Thread.sleep(200);
        }

        String whole = ready(prod) < WORKERS
                ? "still " + ready(prod) + " of 9 after " + LIMIT.toSeconds() + " s"
                : Duration.between(began, Instant.now()).toSeconds() + " s";
        System.out.printf(
                "| %s | %s | %s | %s |%n",
                state, replace ? "Replace" : "Cluster API alone", whole, replace && !grows ? lateness(prod) : "");
    }

    private static long ready(WorkloadCluster cluster) {
        return cluster.workers().stream().filter(SeenMachine::isReady).count();
    }

    /** From the zone having been out for {@code after} to the creation of the last replacement, in whole seconds. */
    private String lateness(WorkloadCluster cluster) {
        List<SeenMachine> there = cluster.machines().stream()
                .filter(machine -> machine.zone().equals(zone("b")))
                .toList();
        Instant out = there.stream()
                .map(machine -> Condition.find(machine.json(), "NodeReady")
                        .orElseThrow()
                        .since())
                .sorted()
                .toList()
                .get(there.size() / 2);
        Instant last = cluster.workers().stream()
                .map(worker -> Json.instant(worker.json().at("/metadata/creationTimestamp"))
                        .orElseThrow())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return "last replacement created "
                + Duration.between(out.plus(AFTER), last).toSeconds() + " s after it was due";
    }
}
