package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Seeded histories of scaling, rollouts and outages. Spread and deletions are measured on the model, not by the rule. */
class StayingEvenTest {
    private static final int HISTORIES = Integer.getInteger("histories", 100);
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    /** Short back-offs, so that a history soon comes to rest. */
    private static final Map<String, String> VARIABLES =
            Map.of("ZONEWARDEN_BACKOFF_INITIAL", "1m", "ZONEWARDEN_BACKOFF_MAX", "1m");

    private static final class History {
        private final long seed;
        private final List<String> domains;
        private final Simulation sim;
        private final SimulatedCluster world;
        private final Random random;
        private Optional<StoredObject> awaitingReplacement = Optional.empty();
        private Instant lastDeletion = Instant.EPOCH;
        private int deletions;

        History(long seed, boolean balancedScaleDown, boolean rebalance) {
            this.seed = seed;
            domains = List.of("a", "b", "c", "d", "e").subList(0, 2 + (int) (seed % 4));
            sim = new Simulation(seed, domains, VARIABLES)
                    .policy("{scaleDown: %s, rebalance: {enabled: %s, minInterval: 1m}}"
                            .formatted(balancedScaleDown ? "Balanced" : "Default", rebalance));
            sim.crashesOneIn = 10;
            sim.beforeDeletion = this::checkDeletion;
            sim.afterClusterApi =
                    () -> awaitingReplacement = awaitingReplacement.filter(pool -> !hasAllItsMachines(pool));
            world = sim.world;

            world.healthCheckTimeout = Duration.ofSeconds(60);
            random = sim.random;
            for (int pools = 1 + random.nextInt(2); pools > 0; pools--) {
                world.addPool("md" + pools, 1 + random.nextInt(12));
            }
            settle();
        }

        /** Twelve events that overlap, then the outages end. */
        History turbulent() {
            world.healthCheck = true;
            for (int event = 0; event < 12; event++) {
                switch (random.nextInt(5)) {
                    case 0, 1 -> scale();
                    case 2 -> roll();
                    case 3 -> sim.zone(domains.get(random.nextInt(domains.size())), SimulatedCluster.Zone.DOWN);
                    default -> world.zones.clear();
                }
                sim.run(SimulatedCluster.TICK.multipliedBy(random.nextInt(20)));
            }
            world.zones.clear();
            sim.settle(() -> {
                sim.endOutagesAsAdvised();
                return sim.outages().stream().noneMatch(Outage::isOpen);
            });
            settle();
            assertThat(sim.said).as("history %d", seed).noneMatch(said -> said.startsWith("RebalanceStopped"));
            return this;
        }

        History scale() {
            anyPool().edit("/spec").put("replicas", random.nextInt(13));
            return this;
        }

        History roll() {
            StoredObject pool = anyPool();
            int surge = random.nextInt(3);
            pool.edit("/spec/rollout/strategy/rollingUpdate")
                    .put("maxSurge", surge)
                    .put("maxUnavailable", surge == 0 ? 1 : random.nextInt(2));
            world.rollOut(pool);
            return this;
        }

        History settle() {
            sim.settle(this::hasNothingLeftToDo);
            return this;
        }

        int skew() {
            return world.pools().stream().mapToInt(this::skewOf).max().orElseThrow();
        }

        private boolean hasNothingLeftToDo() {
            return sim.metrics()
                            .find("zonewarden.domain.backoff.strikes")
                            .gauges()
                            .isEmpty()
                    && sim.metrics().find("zonewarden.rebalance.state").gauges().stream()
                            .allMatch(gauge -> gauge.getId().getTag("state").equals("idle"));
        }

        private int skewOf(StoredObject pool) {
            List<Long> counts = domains.stream()
                    .map(domain -> world.workersOf(pool).stream()
                            .filter(worker -> worker.zone().equals(domain))
                            .count())
                    .toList();
            return (int) (Collections.max(counts) - Collections.min(counts));
        }

        private boolean hasAllItsMachines(StoredObject pool) {
            List<SimulatedMachine> workers = world.workersOf(pool);
            return workers.size() == pool.replicas() && workers.stream().allMatch(SimulatedMachine::ready);
        }

        private StoredObject anyPool() {
            return world.pools().get(random.nextInt(world.pools().size()));
        }

        private void checkDeletion(SimulatedMachine victim) {
            // A move to a domain that is on trial creates the replacement first, and began when it detached.
            Optional<Detachment> surge = Detachment.of(victim.view());
            // Any other began when it was recorded, which a crash can part from its deletion.
            Instant now = surge.map(Detachment::since)
                    .orElseGet(() -> sim.state()
                            .context()
                            .lastMove()
                            .filter(move -> move.machine().equals(victim.name()))
                            .orElseThrow()
                            .at());
            StoredObject pool = world.pool(victim.view().deployment());
            assertThat(awaitingReplacement)
                    .as("history %d: a deletion in flight", seed)
                    .isEmpty();
            assertThat(Duration.between(lastDeletion, now))
                    .as("history %d", seed)
                    .isGreaterThanOrEqualTo(INTERVAL);
            assertThat(skewOf(pool))
                    .as("history %d: the skew of the pool that loses a Machine", seed)
                    .isGreaterThan(surge.isPresent() ? 0 : 1);
            awaitingReplacement = Optional.of(pool).filter(any -> surge.isEmpty());
            lastDeletion = now;
            deletions++;
        }
    }

    @Test
    void everyHistoryEndsEvenWithOneDeletionAtATime() {
        int deletions = 0;
        for (long seed = 0; seed < HISTORIES; seed++) {
            History history = new History(seed, true, true).turbulent();
            assertThat(history.skew()).as("history %d", seed).isLessThanOrEqualTo(1);
            deletions += history.deletions;
        }
        assertThat(deletions)
                .as("moves, without which the histories prove nothing")
                .isGreaterThan(HISTORIES / 2);
    }

    @Test
    void withBothOffManyEndUneven() {
        assertThat(LongStream.range(0, HISTORIES / 2)
                        .filter(seed ->
                                new History(seed, false, false).turbulent().skew() > 1))
                .hasSizeGreaterThan(HISTORIES / 10);
    }

    @Test
    void balancedScaleDownAloneKeepsScalingAndRolloutsEven() {
        for (long seed = 0; seed < HISTORIES / 2; seed++) {
            History history = new History(seed, true, false);
            for (int event = 0; event < 10; event++) {
                (event % 3 == 2 ? history.roll() : history.scale()).settle();
                assertThat(history.skew())
                        .as("history %d, event %d", seed, event)
                        .isLessThanOrEqualTo(1);
            }
        }
    }
}
