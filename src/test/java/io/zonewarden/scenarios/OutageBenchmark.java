package io.zonewarden.scenarios;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The time from a zone's failure until applications are whole, under Replace and with Cluster API alone. Every timeout is a fifth of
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
    private static final Duration LIMIT = Duration.ofSeconds(240);
    private static final int WORKERS = 6;
    private static final Map<String, Integer> APPS = Map.of("web", 9, "strict", 6, "db", 3);

    @ParameterizedTest
    @CsvSource({
        "DOWN, true",
        "DOWN, false",
        "DARK, true",
        "DARK, false",
        "OFF, true",
        "OFF, false",
        "GONE, true",
        "GONE, false"
    })
    void measure(ZoneState state, boolean replace) throws IOException, InterruptedException {
        LiveCluster prod = PodScenario.withThreeApps(live(WORKERS));
        // The Machines are spread alike, and from here on Cluster API is alone.
        prod.machines.policy(
                replace ? "{outage: {action: Replace, after: %ds}}".formatted(AFTER.toSeconds()) : "{mode: 'Off'}");
        Instant began = Instant.now();
        zone("b", state);

        Map<String, String> seconds = new HashMap<>();
        while (seconds.size() <= APPS.size() && Instant.now().isBefore(began.plus(LIMIT))) {
            String elapsed = Duration.between(began, Instant.now()).toSeconds() + " s";
            if (prod.machines.workers().stream()
                            .filter(worker -> worker.isReady() && !worker.zone().equals(zone("b")))
                            .count()
                    >= WORKERS) {
                seconds.putIfAbsent("workers", elapsed);
            }
            APPS.forEach((app, pods) -> {
                if (!seconds.containsKey(app)
                        && prod.zonesOf(app).stream()
                                        .filter(zone -> !zone.isEmpty() && !zone.equals(zone("b")))
                                        .count()
                                >= pods) {
                    seconds.put(app, elapsed);
                }
            });
            Thread.sleep(500);
        }
        System.out.printf(
                "| %s | %s | %s | %s |%n",
                state,
                replace ? "Replace" : "Cluster API alone",
                Stream.of("workers", "web", "strict", "db")
                        .map(what -> seconds.getOrDefault(what, "over " + LIMIT.toSeconds() + " s"))
                        .collect(Collectors.joining(" | ")),
                replace && state == ZoneState.OFF ? lateness(prod.machines) : "");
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
