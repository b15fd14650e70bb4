package io.zonewarden.resilience.scaledown;

import static io.zonewarden.testing.PoolObjects.annotate;
import static io.zonewarden.testing.PoolObjects.fail;
import static io.zonewarden.testing.PoolObjects.markDeleting;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Skew;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScaleDownVictimsTest {
    private static final String IN_PLACE = "in-place-updates.internal.cluster.x-k8s.io/";
    private static final String OURS = Marks.stamp(Instant.EPOCH);

    private static Arguments row(String name, String domains, int replicas, String marked, Consumer<PoolObjects> bend) {
        return arguments(name, domains, replicas, marked, bend);
    }

    static Stream<Arguments> scaleDowns() {
        return Stream.of(
                row("one from each domain", "aaabbbccc", 6, "a0 b3 c6", pool -> {}),
                row("the fullest first", "abbbbcc", 5, "b1 b2", pool -> {}),
                row("to nothing needs no marks", "abc", 0, "", pool -> {}),
                row("no surplus", "abc", 4, "", pool -> {}),
                row(
                        "by weight",
                        "aaaabbb",
                        6,
                        "b4",
                        pool -> pool.policy.set("spec", yaml("{domains: [{name: a, weight: 2}]}"))),
                row(
                        "cordoned first",
                        "aaabbc",
                        4,
                        "c5 a0",
                        pool -> pool.policy.set("spec", yaml("{domains: [{name: c, cordoned: true}]}"))),
                row("a domain that has just vanished is as any other", "aaabz", 4, "a0", pool -> {}),
                row("long unpublished first", "aaabz", 4, "z4", pool -> pool.gone.add("z")),
                row("no domain before a published one", "aaabc", 4, "c4", pool -> Capi.in("", pool.machines.get(4))),
                row(
                        "the set's own order within a domain",
                        "aaab",
                        3,
                        "a2",
                        pool -> pool.set.withObject("/spec/deletion").put("order", "Newest")),
                row(
                        "one that should stay goes last",
                        "aaab",
                        3,
                        "a1",
                        pool -> annotate(pool.machines.get(0), Marks.STAY, "")),
                row("long unpublished before none", "czaa", 3, "z1", pool -> {
                    pool.gone.add("z");
                    Capi.in("", pool.machines.get(0));
                }),
                row(
                        "the Cluster's fullest breaks a tie",
                        "aabb",
                        3,
                        "b2",
                        pool -> pool.machines.add(Capi.in("b", Capi.LATEST.machine(pool.key, "other")))),
                row("a Cluster without domains", "aaab", 3, "", pool -> pool.cluster.remove("status")));
    }

    static Stream<Arguments> othersChoices() {
        return Stream.of(
                row(
                        "another's choices no longer fill their domain",
                        "aabbb",
                        2,
                        "a0",
                        pool -> pool.machines
                                .subList(2, 4)
                                .forEach(machine -> annotate(machine, Names.DELETE_MACHINE, "2030"))),
                row(
                        "nor do our marks in another set",
                        "aabbb",
                        2,
                        "a0",
                        pool -> pool.machines.subList(3, 5).forEach(machine -> {
                            ((ObjectNode) machine.at("/metadata/ownerReferences/0")).put("uid", "new");
                            annotate(machine, Names.DELETE_MACHINE, OURS);
                        })),
                row("deleting ones count", "aabbcc", 3, "b2 c4", pool -> markDeleting(pool.machines.get(0))),
                row(
                        "the autoscaler's goes",
                        "aaab",
                        3,
                        "",
                        pool -> annotate(pool.machines.get(3), Names.DELETE_MACHINE, "2030")),
                row(
                        "an empty mark is another's",
                        "aaab",
                        2,
                        "a0",
                        pool -> annotate(pool.machines.get(3), Names.DELETE_MACHINE, "")),
                row("the autoscaler's beats our stale one", "aaab", 3, "", pool -> {
                    annotate(pool.machines.get(0), Names.DELETE_MACHINE, OURS);
                    annotate(pool.machines.get(3), Names.DELETE_MACHINE, "2030");
                }),
                row(
                        "our standing mark is kept",
                        "aabb",
                        2,
                        "b3 a0",
                        pool -> annotate(pool.machines.get(3), Names.DELETE_MACHINE, OURS)));
    }

    static Stream<Arguments> ailingAndUpdating() {
        return Stream.of(
                row(
                        "a Node in an unknown state is not picked by itself",
                        "aaabb",
                        4,
                        "a0",
                        pool -> pool.machines
                                .get(3)
                                .withArray("/status/conditions")
                                .add(yaml("{type: NodeHealthy, status: Unknown}"))),
                row("the dead of a domain that is out", "aabbcc", 4, "b2 b3", pool -> {
                    pool.machines
                            .subList(2, 4)
                            .forEach(machine -> machine.withArray("/status/conditions")
                                    .add(yaml("{type: NodeHealthy, status: Unknown}")));
                }),
                row("an unhealthy Node", "aaab", 3, "", pool -> fail(pool.machines.get(3), "NodeHealthy")),
                row(
                        "a failed health check",
                        "aaab",
                        2,
                        "a0",
                        pool -> fail(pool.machines.get(3), "HealthCheckSucceeded")),
                row(
                        "among too many without a Node",
                        "aaabb",
                        4,
                        "a2",
                        pool -> pool.machines.subList(2, 4).forEach(machine -> machine.remove("status"))),
                row(
                        "one updating in place",
                        "aaab",
                        3,
                        "",
                        pool -> annotate(pool.machines.get(3), IN_PLACE + "update-in-progress", "")),
                row(
                        "a set that moves its Machines",
                        "aaab",
                        2,
                        "",
                        pool -> annotate(pool.set, IN_PLACE + "move-machines-to-machineset", "new")),
                row(
                        "an acknowledged move is surplus",
                        "aaab",
                        3,
                        "a0",
                        pool -> annotate(pool.set, IN_PLACE + "receive-machines-from-machinesets", "old")),
                row("an unacknowledged move is no surplus", "aaab", 3, "", pool -> {
                    annotate(pool.set, IN_PLACE + "receive-machines-from-machinesets", "old");
                    annotate(pool.machines.get(3), IN_PLACE + "pending-acknowledge-move", "");
                }),
                row(
                        "the whole pool counts",
                        "aabbb",
                        2,
                        "b2",
                        pool -> pool.machines
                                .subList(3, 5)
                                .forEach(machine ->
                                        ((ObjectNode) machine.at("/metadata/ownerReferences/0")).put("uid", "new"))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"scaleDowns", "othersChoices", "ailingAndUpdating"})
    void marks(String name, String domains, int replicas, String marked, Consumer<PoolObjects> bend) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", domains);
        bend.accept(pool);
        ClusterState view = pool.state(Instant.EPOCH);

        assertThat(
                        ScaleDownVictims.of(
                                        PlacementConstraints.of(view),
                                        view.machines(),
                                        view.sets().all().get(0),
                                        replicas)
                                .stream()
                                .map(machine -> machine.key().name().substring(2))
                                .collect(Collectors.joining(" ")))
                .isEqualTo(marked);
    }

    @Test
    void ourMarkSaysWhenItWasMade() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "a");
        annotate(pool.machines.get(0), Names.DELETE_MACHINE, Marks.stamp(Instant.ofEpochMilli(5_900)));

        assertThat(pool.state(Instant.EPOCH).machines().get(0).markedByUsAt()).contains(Instant.ofEpochSecond(5));
    }

    /** Beside a busy Cluster API, time can run out between two marks. */
    @Test
    void marksThatAreCutShortStillLeaveThePoolEven() {
        ClusterState view = new PoolObjects(Capi.LATEST, "p", "{}", "aaaabbbbcccc").state(Instant.EPOCH);
        MachineCounts left = MachineCounts.of(view.machines());
        List<Machine> victims = ScaleDownVictims.of(
                PlacementConstraints.of(view),
                view.machines(),
                view.sets().all().get(0),
                3);

        assertThat(victims).hasSize(9);
        for (Machine victim : victims) {
            left.remove(victim);
            assertThat(Skew.skew(PlacementConstraints.of(view), left, "MachineDeployment/p"))
                    .isLessThanOrEqualTo(1);
        }
    }
}
