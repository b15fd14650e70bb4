package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.simulation.Simulation;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded histories of outages, flaps, drains, surges, rollouts, scaling, moves of the Cluster, dying leaders and late watches. */
class TurbulenceTest {
    private static final List<String> ZONES = List.of("a", "b", "c");

    @Test
    void noHistoryPassesTheBudgetOrRunsShortByOurDoingAndAllEndClean() {
        Map<String, Integer> seen = new TreeMap<>();
        for (long seed = 0; seed < Long.getLong("histories", 200); seed++) {
            Random random = new Random(new SplittableRandom(~seed).nextLong());
            Simulation history = new Simulation(seed, 1 + random.nextInt(10));
            if (random.nextInt(3) == 0) {
                history.world.addPool("other", 1 + random.nextInt(4));
                history.settle();
            }
            history.crashesOneIn = 6;
            history.lagsOneIn = 4;
            history.world.healthCheck = random.nextBoolean();
            history.policy(policy(random, random.nextInt(3) == 0));
            for (int event = 0; event < 14; event++) {
                disturb(history, random);
                history.run(random.nextInt(3) == 0 ? 1 : random.nextInt(14));
            }

            ZONES.forEach(zone -> history.zone(zone, OK));
            history.settle();
            history.said.stream()
                    .map(text -> text.replaceFirst(":.*", ""))
                    .distinct()
                    .forEach(reason -> seen.merge(reason, 1, Integer::sum));
        }
        assertThat(Stream.of(
                        "MachinesHeld",
                        "MachinesReleased",
                        "MachinesDetached",
                        "MachinesReturned",
                        "DetachedMachinesDeleted",
                        "NotReplaced",
                        "LaunchRetried",
                        "MachinesMoved",
                        "MoveCancelled",
                        "Rebalanced"))
                .as("histories that prove something: %s", seen)
                .allMatch(reason -> seen.getOrDefault(reason, 0) >= 5);
    }

    private static void disturb(Simulation history, Random random) {
        String zone = ZONES.get(random.nextInt(3));
        switch (random.nextInt(14)) {
            case 0, 1, 2 -> history.zone(zone, List.of(DARK, DOWN, FULL).get(random.nextInt(3)));
            case 3, 4, 5 -> ZONES.forEach(any -> history.zone(any, OK));
            case 6, 7 -> history.scale(random.nextInt(11));
            case 8 -> history.rollOut();
            case 9 -> history.move();
            case 10 -> history.policy(random.nextBoolean() ? "{}" : policy(random, false));
            default -> history.policy(policy(random, random.nextBoolean()));
        }
    }

    private static String policy(Random random, boolean drains) {
        return """
                {outage: {action: %s, keepFor: %dm, maxDetached: "%s"}, domains: [{name: %s, drain: %s}],
                 rebalance: {enabled: %s, strategy: Surge, minInterval: %dm, maxConcurrent: %d}}""".formatted(
                        random.nextInt(5) == 0 ? "Hold" : "Replace",
                        10 + random.nextInt(60),
                        List.of("50%", "100%", "2").get(random.nextInt(3)),
                        ZONES.get(random.nextInt(3)),
                        drains,
                        random.nextBoolean(),
                        random.nextInt(2),
                        1 + random.nextInt(3));
    }
}
