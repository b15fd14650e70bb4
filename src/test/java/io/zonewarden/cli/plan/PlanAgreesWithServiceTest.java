package io.zonewarden.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.common.PoolSpread;
import io.zonewarden.cli.status.StatusReport;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.disruption.Disruptions;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.webhook.machines.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code plan} reads a dump and the service its caches. Given the same objects, they must decide alike. */
class PlanAgreesWithServiceTest {
    private static final String LONG = "pool-" + "x".repeat(70);

    private final FakeClock clock = new FakeClock();

    @Test
    void onTheNextPlacementAndTheNextMove() {
        Random random = new Random(12);
        int moves = 0;
        for (int round = 0; round < 400; round++) {
            String domains = random.ints(1 + random.nextInt(12), 0, 6)
                    .mapToObj(pick -> "aaabbc".substring(pick, pick + 1))
                    .collect(Collectors.joining());
            String policy =
                    "{rebalance: {enabled: %s}, domains: [{name: b, weight: %d, cordoned: %s}, {name: c, maxMachines: %d}]}"
                            .formatted(
                                    random.nextInt(5) > 0,
                                    1 + random.nextInt(3),
                                    random.nextInt(5) == 0,
                                    random.nextInt(8));
            PoolObjects pool = new PoolObjects(Capi.LATEST, random.nextBoolean() ? LONG : "short", policy, domains);
            Instant recordedAt = clock.instant().minusSeconds(random.nextInt(1_200));
            JsonNode[] record = Disruptions.record(
                            pool, List.of("MOVING", "OVER", "STOPPED").get(random.nextInt(3)), recordedAt)
                    .filter(any -> random.nextBoolean())
                    .stream()
                    .toArray(JsonNode[]::new);

            Caches caches = new Caches(clock);
            Admission admission = new Admission(caches.clusters, clock);
            List<JsonNode> arriving = new ArrayList<>(pool.all());
            arriving.addAll(List.of(record));
            Collections.shuffle(arriving, random);
            arriving.forEach(caches::put);
            JsonNode plan = plan(pool, record).toJson();

            String what = domains + " under " + policy;
            assertThat(plan.path("pools")).as(what).hasSize(1);
            assertThat(Json.text(plan.at("/pools/0/next/0/domain")))
                    .as(what)
                    .isEqualTo(admission.domainOf(pool.worker("next")));
            String next = Disruptions.nextMachine(caches.clusters.read(pool.key).orElseThrow());
            assertThat(Json.text(plan, "nextMove")).as(what).isEqualTo(next);
            JsonNode first = plan.at("/pools/0/moves/0");
            assertThat(Json.text(first, "hindrance").isEmpty() ? Json.text(first, "machine") : "")
                    .as(what)
                    .isEqualTo(next);
            moves += next.isEmpty() ? 0 : 1;
        }
        assertThat(moves).isGreaterThan(50);
    }

    @ParameterizedTest
    @CsvSource({"OVER, minInterval has 9m to run", "MOVING, a move is in flight", "STOPPED, rebalancing has stopped"})
    void planSaysWhatTheLastMovePrevents(String phase, String hindrance) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{rebalance: {enabled: true}}", "aaa");
        JsonNode record = Disruptions.record(pool, phase, clock.instant().minusSeconds(60))
                .orElseThrow();

        assertThat(plan(pool, record).lines())
                .anyMatch(line -> line.contains("Not now, because") && line.contains(hindrance));
    }

    @Test
    void aLongNameFindsItsPoolAndItsTemplatesDomain() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, LONG, "{}", "aaa");
        Capi.in("a", pool.deployment.withObject("/spec/template"));
        ClusterState state = pool.state(clock.instant());

        PlanReport plan = PlanReport.of(
                state,
                new PlanReport.Question(Optional.empty(), LONG, ""),
                new Preview(state, Replacements.unchecked()));

        assertThat(plan.toJson().at("/pools/0/next").findValuesAsText("domain")).containsExactly("a", "a", "a");
        assertThat(StatusReport.of(state, new Preview(state, Replacements.unchecked()))
                        .pools())
                .extracting(PoolSpread::skew)
                .containsExactly(0);
    }

    private PlanReport plan(PoolObjects pool, JsonNode... more) {
        ClusterState state = pool.state(clock.instant(), more);
        return PlanReport.of(
                state, new PlanReport.Question(Optional.empty(), "", ""), new Preview(state, Replacements.unchecked()));
    }
}
