package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.GONE;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.testing.Apps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Seeded histories of outages, flaps, deleted Nodes, single failures, zones that return by halves, drains, shifts, drills, surges, rollouts,
 * scaling, moves of the Cluster, gaps in the policy, stale status, missed webhooks, dying leaders and late watches.
 */
class TurbulenceTest {
    private static final long HISTORIES = Long.getLong("histories", 100);
    private static final List<String> ZONES = List.of("a", "b", "c");

    @Test
    void noHistoryPassesTheBudgetOrRunsShortByOurDoingAndAllEndClean() {
        Map<String, Integer> seen = new TreeMap<>();
        for (long seed = Long.getLong("first", 0); seed < HISTORIES; seed++) {
            long name = seed;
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
            Map<String, Integer> losses = new HashMap<>();
            for (int event = 0; event < 14; event++) {
                disturb(history, random, losses);
                history.run(random.nextInt(3) == 0 ? 1 : random.nextInt(14));
            }
            recover(history);
            history.outages().stream()
                    .collect(Collectors.groupingBy(Outage::domain, Collectors.counting()))
                    .forEach((domain, outages) -> assertThat(outages)
                            .as("Outages of %s in history %s", domain, name)
                            .isLessThanOrEqualTo((long) losses.getOrDefault(domain, 0)));
            history.said.stream()
                    .map(text -> text.replaceFirst(":.*", ""))
                    .distinct()
                    .forEach(reason -> seen.merge(reason, 1, Integer::sum));
        }
        assertThat(Stream.of(
                        "DomainBack",
                        "DomainShifted",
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

    @Test
    void withApplicationsNoNodeIsFencedOnSilenceAndAllIsPutBack() {
        Set<String> seen = new TreeSet<>();
        for (long seed = Long.getLong("first", 0); seed < HISTORIES / 4; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            Simulation history = new Simulation(seed, 6);
            SimulatedWorkloads apps =
                    history.runApps(Apps.hardSpread(Apps.deployment("strict", 6)), Apps.statefulSet("db", 3));
            apps.cloudKnows = random.nextBoolean();
            history.crashesOneIn = 6;
            history.lagsOneIn = 4;
            history.world.healthCheck = random.nextBoolean();
            history.policy(policy(random, false));
            for (int event = 0; event < 10; event++) {
                disturb(history, random, new HashMap<>());
                history.run(random.nextInt(3) == 0 ? 1 : random.nextInt(10));
            }
            recover(history.policy("{outage: {action: Replace, keepFor: 10m}}").scale(6));
            assertThat(apps.serving("db")).as("history %d", seed).isEqualTo(3);
            history.said.forEach(text -> seen.add(text.replaceFirst(":.*", "")));
        }
        assertThat(seen)
                .contains("PodsMoved", "PodsEvicted", "LabelsRemoved", "NodesFenced", "NodesCordoned", "NodesRestored");
    }

    /** The operator mends what no policy would: Machines that stay dead, Outages that nothing can close, and a drain of the last domain. */
    private static void recover(Simulation history) {
        ZONES.forEach(zone -> history.zone(zone, OK));
        history.world.missedWebhooks = 0;
        history.run(100);
        int denied = history.world.denied;
        history.afterClusterApi = () -> {
            if (history.world.denied > denied) {
                history.world
                        .server
                        .all("placementpolicies")
                        .forEach(policy -> policy.edit("/spec").remove("domains"));
            }
            history.world.machines().stream()
                    .filter(machine ->
                            machine.hasNode() && !history.world.nodeIsUp(machine) && !Simulation.isMarked(machine))
                    .forEach(history.world.server::beginDeletion);
            history.world.machines().stream()
                    .filter(machine -> machine.has(Marks.HOLD_EXPIRED) && !history.world.nodeIsUp(machine))
                    .forEach(history.world.server::beginDeletion);
            history.endOutagesAsAdvised();
        };
        history.settle(() -> history.outages().stream().noneMatch(Outage::isOpen));
    }

    /** @param losses how often Nodes have died in each zone */
    private static void disturb(Simulation history, Random random, Map<String, Integer> losses) {
        String zone = ZONES.get(random.nextInt(3));
        switch (random.nextInt(23)) {
            case 0, 1, 2, 3 -> {
                history.zone(zone, List.of(DARK, DOWN, FULL, GONE).get(random.nextInt(4)));
                losses.merge(zone, 1, Integer::sum);
            }
            case 4, 5, 6 -> ZONES.forEach(any -> history.zone(any, OK));
            case 7, 8 -> history.scale(random.nextInt(11));
            case 9 -> history.rollOut();
            case 10 -> history.move();
            case 11 -> (random.nextBoolean() ? history.policy("{}") : history.withoutPolicy()).run(1);
            case 12 -> {
                history.disturbed().workersIn(zone).stream().limit(1).forEach(worker -> worker.terminated = true);
                losses.merge(zone, 1, Integer::sum);
            }
            case 13 -> {
                history.workersIn(zone).stream()
                        .filter(worker -> !history.world.nodeIsUp(worker))
                        .forEach(worker ->
                                worker.terminated = worker.terminated || (worker.hasNode() && random.nextBoolean()));
                history.zone(zone, OK);
            }
            case 14 -> {
                history.world.frozen = true;
                history.zone(zone, OK).run(random.nextInt(80)).world.frozen = false;
            }
            case 15 -> {
                history.world.nodesUnseen = true;
                history.disturbed().run(random.nextInt(10)).world.nodesUnseen = false;
            }
            case 20, 21 -> {
                history.policy("{outage: {action: %s}, domains: [{name: %s, shift: true, drill: %s, until: '%s'}]}"
                                .formatted(
                                        random.nextBoolean() ? "Report" : "Replace",
                                        zone,
                                        random.nextBoolean(),
                                        history.world.clock.instant().plusSeconds(60L * random.nextInt(30))))
                        .disturbed();

                losses.merge(zone, 1, Integer::sum);
            }
            case 16 -> history.world.missedWebhooks = 1;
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
