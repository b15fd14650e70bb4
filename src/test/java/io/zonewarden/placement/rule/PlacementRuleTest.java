package io.zonewarden.placement.rule;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementRuleTest {
    @Test
    void aMachineIsDeniedRatherThanSentToADeadDomainWhileOneThatWorksIsCordoned() {
        PlacementConstraints constraints = new PlacementConstraints(
                Cluster.of(Capi.LATEST.cluster(new Key("default", "c"), "a", "b", "c")),
                PlacementPolicy.of(yaml("spec: {domains: [{name: a, cordoned: true}, {name: c, cordoned: true}]}")),
                List.of(),
                Map.of("b", new DomainHealth.Unfit(Instant.EPOCH, false)),
                Map.of(),
                Map.of(),
                Set.of(),
                Map.of());

        Choice choice = new PlacementRule(
                        constraints, new SpreadGroup("workers", ""), List.of(new MachineCounts()), Instant.EPOCH)
                .choose();

        assertThat(choice).isInstanceOf(Choice.Refused.class);
        assertThat(choice.reason()).contains("a is cordoned, c is cordoned, b is out. Uncordon");
    }

    private static final Key CLUSTER = new Key("default", "c");
    private static final SpreadGroup WORKERS = new SpreadGroup("MachineDeployment/md", "new");
    private static final SpreadGroup OLD_WORKERS = new SpreadGroup("MachineDeployment/md", "old");
    private static final SpreadGroup CONTROL_PLANE = new SpreadGroup(SpreadGroup.CONTROL_PLANE, "v2");
    private static final List<String> ABC = List.of("a", "b", "c");

    private final List<BackOff> backOffs = new ArrayList<>();
    private MachineCounts counts = new MachineCounts();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private String[] domains = {"a", "b", "c"};
    private PlacementPolicy policy = PlacementPolicy.NONE;

    @Test
    void eachCriterionDecidesInItsTurn() {
        assertThat(choose(WORKERS).reason()).startsWith("a: tied, and first by name");
        add(new SpreadGroup("other", ""), "a");
        assertThat(choose(WORKERS).reason()).startsWith("b: tied, and first by name");
        add(CONTROL_PLANE, "b");
        assertThat(choose(WORKERS).reason()).startsWith("c: tied, and fewest Machines in the Cluster");
        add(OLD_WORKERS, "b", "c");
        assertThat(choose(WORKERS).reason()).startsWith("a: fewest Machines of this pool");
        add(OLD_WORKERS, "a");
        assertThat(choose(WORKERS).reason()).startsWith("b: tied, and holds the pool's oldest Machine");
        add(OLD_WORKERS, "c", "c", "c");
        add(WORKERS, "a", "b");
        assertThat(choose(WORKERS).reason())
                .isEqualTo("c: fewest Machines of this revision"
                        + " (revision a=1 b=1 c=0; pool a=2 b=2 c=4; cluster a=3 b=3 c=4)");
    }

    @Test
    void weightsAndCapsApplyToWorkersOnly() {
        policy("[{name: a, weight: 2}, {name: b, maxMachines: 1}]");
        assertThat(place(CONTROL_PLANE, 6)).containsExactly(2, 2, 2);
        assertThat(place(WORKERS, 7)).containsExactly(4, 1, 2);
        assertThat(choose(WORKERS).reason()).contains("revision a=4/2 c=2", "b is at its cap of 1");
    }

    @Test
    void onlyAPolicyCanRefuse() {
        domains = new String[] {"a!", "b!"};
        assertThat(choose(CONTROL_PLANE))
                .isEqualTo(
                        new Choice.Unplaced("Cluster default/c publishes no failure domain with controlPlane: true"));

        policy("[{name: a, cordoned: true}, {name: b, maxMachines: 0}]");
        assertThat(choose(WORKERS)).isInstanceOf(Choice.Refused.class);
        assertThat(choose(WORKERS).reason()).contains("a is cordoned, b is at its cap of 0", "raise its maxMachines");
    }

    @Test
    void aBackedOffDomainIsAvoidedAndThenTriedByOneMachine() {
        add(new SpreadGroup("older", ""), "b");
        backOffs.add(Values.backOff("b", now.plusSeconds(60), 1, "failed"));
        assertThat(place(WORKERS, 6)).containsExactly(3, 0, 3);
        assertThat(choose(WORKERS).reason()).endsWith("b backs off until 2030-01-01T00:01:01Z");

        now = backOffs.get(0).until().minusSeconds(1);
        assertThat(choose(WORKERS).reason()).doesNotStartWith("b");
        now = now.plusSeconds(1);
        assertThat(place(WORKERS, 3)).containsExactly(4, 1, 4);
        assertThat(choose(WORKERS).reason()).endsWith("b backs off while one Machine tries it");
    }

    @Test
    void backOffYieldsWhenItLeavesNoDomain() {
        policy("[{name: a, cordoned: true}]");
        Stream.of("b", "c").forEach(domain -> backOffs.add(Values.backOff(domain, now.plusSeconds(600), 1, "failed")));

        assertThat(place(WORKERS, 4)).containsExactly(0, 2, 2);
        assertThat(choose(WORKERS).reason()).endsWith("back-off ignored, as it leaves no domain");
    }

    @Test
    void anyWeightsStayEvenAtEveryStep() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            counts = new MachineCounts();
            policy("[{name: a, weight: %d}, {name: b, weight: %d}]"
                    .formatted(1 + random.nextInt(9), 1 + random.nextInt(9)));
            assertThat(place(WORKERS, 3)).as("every domain fills first").containsOnly(1);
            for (int step = 0; step < 30; step++) {
                place(WORKERS, 1);
                assertThat(Skew.skew(constraints(), counts, WORKERS.pool()))
                        .as("seed %d", seed)
                        .isLessThanOrEqualTo(1);
            }
        }
    }

    @Test
    void aControlPlaneRolloutEndsInThreeDomainsFromAnyStart() {
        for (int start = 0; start < 27; start++) {
            for (SpreadGroup old : List.of(CONTROL_PLANE, new SpreadGroup(SpreadGroup.CONTROL_PLANE, "v1"))) {
                counts = new MachineCounts();
                Deque<Runnable> oldestFirst = new ArrayDeque<>();
                for (int digits = start, i = 0; i < 3; i++, digits /= 3) {
                    String domain = ABC.get(digits % 3);
                    CreationOrder age = new CreationOrder(now, "m");
                    add(old, domain);
                    oldestFirst.add(() -> counts.remove(old, domain, age));
                }
                while (!oldestFirst.isEmpty()) {
                    place(CONTROL_PLANE, 1);
                    oldestFirst.remove().run();
                }
                assertThat(place(CONTROL_PLANE, 0))
                        .as("start %d, revision %s", start, old.revision())
                        .containsOnly(1);
            }
        }
    }

    @Test
    void skewLeavesOutCordonedDomainsAndDoesNotBlameACap() {
        add(WORKERS, "a", "a", "a", "a", "c", "c", "c");
        assertThat(Skew.skew(constraints(), counts, WORKERS.pool())).isEqualTo(4);
        policy("[{name: b, cordoned: true}]");
        assertThat(Skew.skew(constraints(), counts, WORKERS.pool())).isEqualTo(1);
        policy("[{name: b, maxMachines: 0}]");
        assertThat(Skew.skew(constraints(), counts, WORKERS.pool())).isEqualTo(1);
    }

    @Test
    void quorumNeedsALivingMajorityOutsideEveryDomain() {
        assertThat(new Quorum(Map.of("a", 1, "b", 1, "c", 1), Map.of(), Set.of()).dependsOn())
                .isEmpty();
        assertThat(new Quorum(Map.of("a", 2, "b", 1, "c", 1), Map.of(), Set.of()).dependsOn())
                .containsExactly("a");
        assertThat(new Quorum(Map.of("a", 2, "b", 2, "c", 1), Map.of(), Set.of()).dependsOn())
                .isEmpty();
        assertThat(new Quorum(Map.of("a", 1, "b", 1, "c", 1), Map.of("b", 1), Set.of()).dependsOn())
                .containsExactlyInAnyOrder("a", "c");
    }

    @Test
    void groupsFollowLabelsOwnersAndConditions() {
        Capi capi = Capi.LATEST;
        ObjectNode outdated = capi.controlPlane(CLUSTER, "m", "v1");
        outdated.set("status", yaml("conditions: [{type: UpToDate, status: 'False'}]"));

        assertThat(Stream.of(
                                capi.machine(CLUSTER, "m"),
                                capi.ownedBy("MachineSet", "ms", "u", capi.machine(CLUSTER, "m")),
                                capi.ownedBy("MachineSet", "ms", "u", capi.worker(CLUSTER, "m", "md")),
                                capi.controlPlane(CLUSTER, "m", "v1"),
                                outdated)
                        .map(object -> SpreadGroup.of(Machine.of(object))))
                .containsExactly(
                        new SpreadGroup("workers", ""),
                        new SpreadGroup("MachineSet/ms", "u"),
                        new SpreadGroup("MachineDeployment/md", "u"),
                        new SpreadGroup("control-plane", "version v1"),
                        new SpreadGroup("control-plane", "outdated"));
    }

    @Test
    void deletingMachinesDoNotCount() {
        ObjectNode deleting = Capi.in("a", Capi.LATEST.machine(CLUSTER, "m"));
        deleting.withObject("/metadata").put("deletionTimestamp", now.toString());

        assertThat(MachineCounts.of(List.of(Machine.of(deleting))).isEmpty()).isTrue();
        add(WORKERS, "a");
        assertThat(counts.isEmpty()).isFalse();
        assertThat(counts.pools()).containsExactly(WORKERS.pool());
    }

    private void policy(String domainSettings) {
        policy = PlacementPolicy.of(yaml("spec: {domains: %s}", domainSettings));
    }

    private PlacementConstraints constraints() {
        return Values.constraints(Cluster.of(Capi.LATEST.cluster(CLUSTER, domains)), policy, backOffs);
    }

    private Choice choose(SpreadGroup group) {
        return new PlacementRule(constraints(), group, List.of(counts), now).choose();
    }

    private void add(SpreadGroup group, String... inDomains) {
        for (String domain : inDomains) {
            counts.add(group, domain, new CreationOrder(now, "m"));
            now = now.plusSeconds(1);
        }
    }

    /** Places Machines, and returns the pool's counts in a, b and c. */
    private List<Integer> place(SpreadGroup group, int count) {
        for (int i = 0; i < count; i++) {
            add(group, ((Choice.Placed) choose(group)).domain());
        }
        return ABC.stream().map(domain -> counts.inPool(group.pool(), domain)).toList();
    }
}
