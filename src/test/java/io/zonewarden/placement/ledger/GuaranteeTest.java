package io.zonewarden.placement.ledger;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.ledger.LedgerSimulation.Creator;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The documented guarantee, over thousands of seeded schedules. */
class GuaranteeTest {
    private static final Capi CAPI = Capi.LATEST;
    private static final Key CLUSTER = new Key("default", "c");
    private static final PlacementConstraints CONSTRAINTS =
            Values.constraints(Cluster.of(CAPI.cluster(CLUSTER, "a", "b", "c")), PlacementPolicy.NONE, List.of());

    @Test
    void everyPoolEndsWithinASkewOfOne() {
        Map<String, Integer> happened = new HashMap<>();
        for (int seed = 0; seed < 2_000; seed++) {
            assertThat(worstSkew(seed, shared(), happened)).as("seed %d", seed).isLessThanOrEqualTo(1);
        }
        assertThat(happened).containsKeys("conflict", "stale", "fresh");
    }

    @Test
    void withoutASharedLedgerTheSameSchedulesEndUneven() {
        assertThat(IntStream.range(0, 50).map(seed -> worstSkew(seed, MemoryLedgers::new, new HashMap<>())))
                .anyMatch(skew -> skew > 1);
    }

    @Test
    void onlyAParallelCreateThatIsNeverStoredAddsToTheSkew() {
        Map<String, Integer> happened = new HashMap<>();
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            Creator controller = new Creator(worker("owned"), true, random.nextBoolean(), 1 + random.nextInt(20));
            Creator parallel = new Creator(worker("burst"), false, random.nextBoolean(), 1 + random.nextInt(12));
            LedgerSimulation simulation =
                    new LedgerSimulation(random, CONSTRAINTS, List.of(controller, parallel), true, shared());
            simulation.run();
            simulation.happened.forEach((event, count) -> happened.merge(event, count, Integer::sum));

            assertThat(skew(simulation, controller)).as("seed %d", seed).isLessThanOrEqualTo(1);
            assertThat(skew(simulation, parallel)).as("seed %d", seed).isLessThanOrEqualTo(1 + parallel.lost);
        }
        assertThat(happened).containsKeys("crash", "refusal", "lost answer", "conflict", "stale");
    }

    @Test
    void capsAreFilledAndNeverPassed() {
        PlacementConstraints capped = Values.constraints(
                CONSTRAINTS.cluster(),
                PlacementPolicy.of(
                        yaml(
                                "spec: {domains: [{name: a, maxMachines: 1}, {name: b, maxMachines: 4}, {name: c, maxMachines: 6}]}")),
                List.of());
        for (int seed = 0; seed < 500; seed++) {
            List<Creator> creators =
                    List.of(new Creator(worker("x"), false, false, 10), new Creator(worker("y"), true, true, 10));
            LedgerSimulation simulation = new LedgerSimulation(new Random(seed), capped, creators, false, shared());
            simulation.run();

            assertThat(List.of("a", "b", "c").stream().map(MachineCounts.of(simulation.stored)::inCluster))
                    .as("seed %d", seed)
                    .containsExactly(1, 4, 6);
        }
    }

    private static int worstSkew(int seed, Supplier<LedgerStore> stores, Map<String, Integer> happened) {
        Random random = new Random(seed);
        List<Creator> creators = List.of(
                new Creator(worker("burst"), false, random.nextBoolean(), 1 + random.nextInt(25)),
                new Creator(worker("owned"), true, random.nextBoolean(), random.nextInt(10)),
                new Creator(CAPI.controlPlane(CLUSTER, "cp", "v1.34.0"), false, true, random.nextInt(6)));
        LedgerSimulation simulation = new LedgerSimulation(random, CONSTRAINTS, creators, false, stores);
        simulation.run();
        happened.putAll(simulation.happened);
        return creators.stream()
                .mapToInt(creator -> skew(simulation, creator))
                .max()
                .orElseThrow();
    }

    private static int skew(LedgerSimulation simulation, Creator creator) {
        MachineCounts counts = MachineCounts.of(simulation.stored);
        IntSummaryStatistics spread = CONSTRAINTS.cluster().domainNames().stream()
                .mapToInt(domain -> counts.inPool(creator.pool(), domain))
                .summaryStatistics();
        return spread.getMax() - spread.getMin();
    }

    private static Supplier<LedgerStore> shared() {
        LedgerStore store = new MemoryLedgers();
        return () -> store;
    }

    private static ObjectNode worker(String deployment) {
        return CAPI.ownedBy("MachineSet", deployment, "uid-" + deployment, CAPI.worker(CLUSTER, "m", deployment));
    }
}
