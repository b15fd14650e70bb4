package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Seeded histories of scaling, rollouts and outages. Spread and deletions are measured on the model, not by the rule. */
class StayingEvenTest {
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private static final class History {
        private final long seed;
        private final Random random;
        private final List<String> domains;
        private final World world;
        private Optional<LastMove> record = Optional.empty();
        private Optional<World.Pool> awaitingReplacement = Optional.empty();
        private Instant lastDeletion = Instant.EPOCH;
        private int deletions;

        History(long seed, boolean balancedScaleDown, boolean rebalance) {
            this.seed = seed;
            // Neighbouring seeds give Random nearly the same first values.
            random = new Random(new SplittableRandom(seed).nextLong());
            domains = List.of("a", "b", "c", "d", "e").subList(0, 2 + random.nextInt(4));
            world = new World(
                    random,
                    domains,
                    PlacementPolicy.of(yaml(
                            "spec: {scaleDown: %s, rebalance: {enabled: %s, minInterval: 1m}}",
                            balancedScaleDown ? "Balanced" : "Default", rebalance)));
            for (int pools = 1 + random.nextInt(2); pools > 0; pools--) {
                world.addPool(1 + random.nextInt(12));
            }
            settle();
        }

        /** Twelve events that overlap, then the outages end. */
        History turbulent() {
            for (int event = 0; event < 12; event++) {
                switch (random.nextInt(5)) {
                    case 0, 1 -> scale();
                    case 2 -> roll();
                    case 3 -> world.outages.add(domains.get(random.nextInt(domains.size())));
                    default -> world.outages.clear();
                }
                for (int ticks = random.nextInt(20); ticks > 0; ticks--) {
                    tick();
                }
            }
            world.outages.clear();
            return settle();
        }

        History scale() {
            anyPool().replicas = random.nextInt(13);
            return this;
        }

        History roll() {
            World.Pool pool = anyPool();
            pool.surge = random.nextInt(3);
            pool.unavailable = pool.surge == 0 ? 1 : random.nextInt(2);
            world.roll(pool);
            return this;
        }

        History settle() {
            for (int ticks = 0; ticks < 2_000; ticks++) {
                if (tick() && world.atRest()) {
                    return this;
                }
            }
            throw new AssertionError("history " + seed + " never comes to rest");
        }

        int skew() {
            return world.pools.stream()
                    .map(pool -> pool.counts(domains))
                    .mapToInt(counts -> Collections.max(counts) - Collections.min(counts))
                    .max()
                    .orElseThrow();
        }

        private World.Pool anyPool() {
            return world.pools.get(random.nextInt(world.pools.size()));
        }

        /** Whether rebalancing has nothing left to do. It remembers only its record, as after a restart. */
        private boolean tick() {
            world.tick();
            awaitingReplacement = awaitingReplacement.filter(pool -> !pool.atRest());
            if (random.nextInt(4) == 0) {
                return false;
            }
            RebalanceStep step = new Rebalancing(
                            world.view(), Mode.ASSIGN, (move, set) -> Optional.empty(), world.clock.instant())
                    .next(record);
            if (step instanceof RebalanceStep.Start start) {
                record = Optional.of(start.record());
                boolean crashesBeforeDeleting = random.nextInt(10) == 0;
                if (!crashesBeforeDeleting) {
                    delete(start.move());
                }
            } else if (step instanceof RebalanceStep.Finish finish) {
                assertThat(finish.outcome())
                        .as("history %d: %s", seed, finish.reason())
                        .isNotEqualTo(RebalanceStep.Outcome.UNHELPFUL);
                record = Optional.of(finish.record());
            } else if (step instanceof RebalanceStep.Amend amend) {
                record = Optional.of(amend.record());
            }
            return step instanceof RebalanceStep.Rest rest && rest.recheck().isEmpty();
        }

        private void delete(Move move) {
            Instant now = world.clock.instant();
            assertThat(awaitingReplacement)
                    .as("history %d: a deletion in flight", seed)
                    .isEmpty();
            assertThat(Duration.between(lastDeletion, now))
                    .as("history %d", seed)
                    .isGreaterThanOrEqualTo(INTERVAL);
            World.Pool pool = world.delete(move.machine());
            List<Integer> counts = pool.counts(domains);
            assertThat(Collections.max(counts) - Collections.min(counts))
                    .as("history %d: the skew of the pool that lost a Machine", seed)
                    .isGreaterThan(1);
            awaitingReplacement = Optional.of(pool);
            lastDeletion = now;
            deletions++;
        }
    }

    @Test
    void aThousandHistoriesEndEvenWithOneDeletionAtATime() {
        int deletions = 0;
        for (long seed = 0; seed < 1_000; seed++) {
            History history = new History(seed, true, true).turbulent();
            assertThat(history.skew()).as("history %d", seed).isLessThanOrEqualTo(1);
            deletions += history.deletions;
        }
        assertThat(deletions)
                .as("moves, without which the histories prove nothing")
                .isGreaterThan(500);
    }

    @Test
    void withBothOffManyEndUneven() {
        assertThat(LongStream.range(0, 100)
                        .filter(seed ->
                                new History(seed, false, false).turbulent().skew() > 1))
                .hasSizeGreaterThan(20);
    }

    @Test
    void balancedScaleDownAloneKeepsScalingAndRolloutsEven() {
        for (long seed = 0; seed < 200; seed++) {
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
