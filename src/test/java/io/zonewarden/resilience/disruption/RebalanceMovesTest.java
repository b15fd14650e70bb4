package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Skew;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RebalanceMovesTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private static List<RebalanceMove> plan(PoolObjects pool) {
        ClusterState state = pool.state(NOW);
        return RebalanceMoves.plan(PlacementConstraints.of(state), state.machines(), NOW);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            aaaaacccc | {}                                      | a>b a>b c>b
            aaabbbccc | {}                                      | ''
            aabbc     | {}                                      | ''
            a         | {}                                      | ''
            abzzzz    | {}                                      | ''
            aa        | {}                                      | a>b
            aaaabbcc  | {domains: [{name: a, weight: 2}]}       | ''
            aaaaacccc | {domains: [{name: b, cordoned: true}]}  | ''
            aaabbbccc | {domains: [{name: b, cordoned: true}]}  | ''
            aaaaacccc | {domains: [{name: b, maxMachines: 1}]}  | a>b
            """)
    void plans(String domains, String policy, String moves) {
        assertThat(plan(new PoolObjects(Capi.LATEST, "p", policy, domains)).stream()
                        .map(move -> move.from() + ">" + move.to())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(moves);
    }

    @Test
    void aMoveExplainsItself() {
        assertThat(plan(new PoolObjects(Capi.LATEST, "p", "{}", "aaaaacccc"))
                        .get(0)
                        .reason())
                .isEqualTo("b has 0, and a would still have 4 (pool a=5 b=0 c=4)");
    }

    @ParameterizedTest
    @CsvSource({"0, MachineDeployment, ''", "1, another, ''", "1, MachineDeployment, it is rolling out"})
    void onlyAGrowingSetOfTheSameDeploymentHoldsAPoolOfTwo(int replicas, String ownerUid, String hold) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{rebalance: {enabled: true}}", "aa");
        ObjectNode other = Capi.LATEST.ownedBy(
                "MachineDeployment", "p", ownerUid, Capi.LATEST.scalable("MachineSet", pool.key, "other", replicas));
        ObjectNode unrelated = Capi.LATEST.scalable("MachineDeployment", pool.key, "q", 7);

        assertThat(Disruptions.plan(pool.state(NOW, other, unrelated))
                        .rebalancing()
                        .reasonFor("MachineDeployment/p"))
                .isEqualTo(hold);
    }

    @Test
    void anyWeightedPoolEndsEvenAndNeverMovesBack() {
        Random random = new Random(7);
        for (int round = 0; round < 300; round++) {
            String domains = random.ints(2 + random.nextInt(20), 0, 6)
                    .mapToObj(pick -> "aaabbc".substring(pick, pick + 1))
                    .collect(Collectors.joining());
            String policy = "{domains: [{name: b, weight: %d}, {name: c, weight: %d}]}"
                    .formatted(1 + random.nextInt(4), 1 + random.nextInt(4));
            PoolObjects pool = new PoolObjects(Capi.LATEST, "p", policy, domains);
            for (RebalanceMove move : plan(pool)) {
                Capi.in(
                        move.to(),
                        pool.machines.get(
                                pool.machines.stream().map(Machine::of).toList().indexOf(move.machine())));
            }

            ClusterState after = pool.state(NOW);
            assertThat(Skew.skew(
                            PlacementConstraints.of(after), MachineCounts.of(after.machines()), "MachineDeployment/p"))
                    .as("%s under %s", domains, policy)
                    .isLessThanOrEqualTo(1);
            assertThat(plan(pool)).as("%s under %s", domains, policy).isEmpty();
        }
    }
}
