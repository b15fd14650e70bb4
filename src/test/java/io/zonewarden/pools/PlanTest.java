package io.zonewarden.pools;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.policy.PlacementPolicy;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans and removals against a model of the API server and of the children's controller. */
class PlanTest {
    private static final List<String> ALL = List.of("a", "b", "c", "d", "e");

    private final ObjectNode pool = Pools.ofMachines("p", "clusterName: prod, replicas: 6");
    private final Map<String, ObjectNode> stored = new TreeMap<>();
    private final Set<String> refusing = new HashSet<>();
    private List<String> domains = List.of("a", "b", "c");
    private PlacementPolicy policy = PlacementPolicy.NONE;

    @Test
    void anyHistoryConvergesAndNoDeletionCostsMoreThanItMust() {
        Random random = new Random(3);
        Map<Class<?>, Integer> seen = new HashMap<>();
        for (int history = 0; history < 150; history++) {
            for (int step = 0; step < 30; step++) {
                disturb(random);
                Removal removal = pass();
                seen.merge(removal.getClass(), 1, Integer::sum);
                checkSafety(removal);
            }
            converge();
            List<Integer> replicas = List.copyOf(replicas().values());
            assertThat(replicas().keySet()).containsExactlyElementsOf(domains);
            assertThat(replicas.stream().mapToInt(Integer::intValue).sum()).isEqualTo(new ZonalPool(pool).replicas());
            assertThat(Collections.max(replicas) - Collections.min(replicas)).isLessThanOrEqualTo(1);
            assertThat(plan().slots()).allMatch(Slot::inSync);
        }
        assertThat(seen)
                .hasSize(4)
                .allSatisfy((kind, count) -> assertThat(count).isGreaterThan(30));
    }

    @Test
    void aCordonedDomainKeepsWhatItHasAndDoesNotGrow() {
        converge();
        policy = PlacementPolicy.of(yaml("{spec: {domains: [{name: a, cordoned: true}]}}"));

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(scaledTo(10)).hasToString("{a=2, b=4, c=4}");
        assertThat(scaledTo(3)).hasToString("{a=1, b=1, c=1}");
    }

    @Test
    void aRemovedDomainStaysWhileTheOthersCannotGrow() {
        converge();
        policy = PlacementPolicy.of(yaml("{spec: {domains: [{name: a, cordoned: true}, {name: b, cordoned: true}]}}"));
        domains = List.of("a", "b");

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(waitingFor()).contains("to run 6 replicas, not 4");
    }

    @Test
    void autoscaledChildrenStartInRangeAndKeepTheirReplicas() {
        pool.withObject("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "3")
                .put(Autoscaling.MAX, "9");
        assertThat(scaledTo(6)).hasToString("{a=3, b=3, c=3}");

        stored.get("a").withObject("/spec").put("replicas", 8);

        assertThat(scaledTo(1)).hasToString("{a=8, b=3, c=3}");
    }

    @Test
    void nobodyShrinksInFavourOfAChildThatIsRefused() {
        scaledTo(12);
        domains = List.of("a", "b", "c", "d");
        refusing.add("d");

        assertThat(scaledTo(12)).hasToString("{a=4, b=4, c=4}");
        assertThat(scaledTo(9)).hasToString("{a=3, b=3, c=3}");

        refusing.clear();
        pass();
        assertThat(replicas()).hasToString("{a=3, b=2, c=2, d=2}");
    }

    @Test
    void nobodyShrinksInFavourOfGrowthThatIsRefused() {
        converge();
        policy = PlacementPolicy.of(yaml("{spec: {domains: [{name: c, weight: 4}]}}"));
        refusing.add("c");

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
    }

    @Test
    void anAutoscaledChildOfARemovedDomainStaysUntilItIsEmpty() {
        pool.withObject("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "0")
                .put(Autoscaling.MAX, "30");
        scaledTo(3);
        stored.values().forEach(child -> child.withObject("/spec").put("replicas", 20));
        domains = List.of("a", "b");

        assertThat(scaledTo(3)).hasToString("{a=20, b=20, c=20}");
        assertThat(waitingFor()).contains("p-c to be empty: it is autoscaled");

        stored.get("c").withObject("/spec").put("replicas", 0);
        assertThat(waitingFor()).contains("p-c to be empty");
        catchUp("c");
        assertThat(pass()).isInstanceOf(Removal.Retire.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a | /status   | {availableReplicas: 2}  | p-a to be available
            a | /status   | {upToDateReplicas: 2}   | p-a to be available
            a | /status   | {replicas: 4}           | p-a to be available
            a | /status   | {observedGeneration: 1} | p-a to be available
            b | /metadata | {deletionTimestamp: x}  | p-b to be deleted
            c | /spec     | {paused: true}          | p-c to be unpaused
            """)
    void aRemovedDomainWaitsFor(String domain, String at, String fields, String message) {
        converge();
        domains = List.of("a", "b");
        pass();
        List.copyOf(stored.keySet()).forEach(this::catchUp);
        assertThat(Removal.next(plan(), Set.of())).isInstanceOf(Removal.Retire.class);

        stored.get(domain).withObject(at).setAll(yaml(fields));

        assertThat(waitingFor()).contains(message);
    }

    @Test
    void aPausedChildDoesNotHoldUpTheRemovalOfAnother() {
        converge();
        domains = List.of("a");
        pass();
        List.copyOf(stored.keySet()).forEach(this::catchUp);
        stored.get("b").withObject("/spec").put("paused", true);

        assertThat(Removal.next(plan(), Set.of()))
                .isInstanceOfSatisfying(
                        Removal.Retire.class,
                        next -> assertThat(next.child().name()).isEqualTo("p-c"));
    }

    @Test
    void aReplacementThatDoesNotComeUpStopsTheRest() {
        converge();
        changeImmutable("1");
        pass();
        catchUp("a");
        pass();
        stored.get("a").set("status", Pools.status(stored.get("a"), 0));

        assertThat(waitingFor()).contains("p-a to be available before replacing p-b");

        changeImmutable("2");
        assertThat(pass())
                .isInstanceOfSatisfying(
                        Removal.Replace.class,
                        next -> assertThat(next.child().name()).isEqualTo("p-a"));
    }

    @Test
    void childrenThatServeNothingDoNotWaitForEachOther() {
        converge();
        stored.values().forEach(child -> child.set("status", Pools.status(child, 0)));
        changeImmutable("1");

        assertThat(pass()).isInstanceOf(Removal.Replace.class);
    }

    @Test
    void aCordonedChildIsNotReplacedSinceItWouldComeBackEmpty() {
        converge();
        policy = PlacementPolicy.of(yaml("{spec: {domains: [{name: a, cordoned: true}]}}"));
        changeImmutable("1");

        assertThat(waitingFor()).contains("A new p-a would have 0 of its 2 replicas");
    }

    @Test
    void anAutoscaledChildIsNotReplacedByASmallerOne() {
        pool.withObject("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "1")
                .put(Autoscaling.MAX, "9");
        converge();
        stored.get("a").withObject("/spec").put("replicas", 8);
        converge();
        changeImmutable("1");
        assertThat(waitingFor()).contains("A new p-a would have 2 of its 8 replicas");

        pool.withObject("/spec").put("replicas", 24);
        assertThat(pass()).isInstanceOf(Removal.Replace.class);
    }

    @Test
    void noDomainsMeansNoRemoval() {
        converge();
        domains = List.of();

        assertThat(scaledTo(0)).hasToString("{a=2, b=2, c=2}");
    }

    private void disturb(Random random) {
        String domain = ALL.get(random.nextInt(ALL.size()));
        switch (random.nextInt(12)) {
            case 0 -> pool.withObject("/spec").put("replicas", random.nextInt(15));
            case 1 ->
                domains = ALL.stream()
                        .filter(name -> name.equals(domain) || random.nextBoolean())
                        .toList();
            case 2 -> pool.withObject("/spec/template/spec/template/spec").put("version", "v" + random.nextInt(3));
            case 3 -> changeImmutable("v" + random.nextInt(2));
            case 4 ->
                Optional.ofNullable(stored.get(domain))
                        .ifPresent(child -> child.set("status", Pools.status(child, new Child(child).desired() / 2)));
            case 5 -> pool.remove("status");
            default -> ALL.stream().filter(name -> random.nextInt(3) > 0).forEach(this::catchUp);
        }
    }

    private void checkSafety(Removal removal) {
        List<Child> staying = stored.values().stream()
                .map(Child::new)
                .filter(child -> !child.deleting())
                .toList();
        assertThat(stored.size() - staying.size()).as("deletions in flight").isLessThanOrEqualTo(1);
        List<Child> wanted = staying.stream()
                .filter(child -> domains.contains(child.domain()))
                .toList();
        if (removal instanceof Removal.Retire retire) {
            assertThat(domains).doesNotContain(retire.child().domain());
            assertThat(wanted.stream().mapToInt(Child::available).sum()).isEqualTo(new ZonalPool(pool).replicas());
        } else if (removal instanceof Removal.Replace replace && replace.child().available() > 0) {
            assertThat(wanted).hasSize(domains.size() - 1).allMatch(child -> child.available() == child.desired());
        }
    }

    /** As the reconciler does, where a child refuses any change to its selector. */
    private Removal pass() {
        Set<String> unchangeable = new HashSet<>();
        Plan plan = Plan.carryOut(new ZonalPool(pool), domains, policy, children(), slot -> write(slot, unchangeable));
        Removal removal = Removal.next(plan, unchangeable);
        if (removal instanceof Removal.Retire retire) {
            stored.get(retire.child().domain()).withObject("/metadata").put("deletionTimestamp", "now");
        } else if (removal instanceof Removal.Replace replace) {
            stored.get(replace.child().domain()).withObject("/metadata").put("deletionTimestamp", "now");
        }
        pool.set("status", PoolStatus.of(plan, List.of(), Instant.EPOCH));
        return removal;
    }

    private Slot write(Slot slot, Set<String> unchangeable) {
        ObjectNode old = stored.get(slot.domain());
        if (slot.inSync() || refusing.contains(slot.domain()) || (old != null && new Child(old).deleting())) {
            return slot;
        }
        boolean refused =
                old != null && !old.at("/spec/selector").equals(slot.manifest().at("/spec/selector"));
        ObjectNode child = (refused ? old : slot.manifest()).deepCopy();
        child.withObject("/spec").put("replicas", slot.replicas());
        long generation = old == null ? 0 : new Child(old).generation();
        boolean same = old != null && old.get("spec").equals(child.get("spec"));
        child.withObject("/metadata").put("generation", same ? generation : generation + 1);
        stored.put(slot.domain(), child.set("status", old == null ? null : old.get("status")));
        if (refused) {
            unchangeable.add(slot.domain());
            return slot.scaledTo(new Child(child));
        }
        return slot.syncedTo(new Child(child));
    }

    private void catchUp(String domain) {
        stored.computeIfPresent(
                domain,
                (name, child) -> new Child(child).deleting()
                        ? null
                        : child.set("status", Pools.status(child, new Child(child).desired())));
    }

    private void converge() {
        for (int round = 0; round < 15; round++) {
            checkSafety(pass());
            ALL.forEach(this::catchUp);
        }
    }

    private void changeImmutable(String value) {
        pool.withObject("/spec/template/spec/selector/matchLabels").put("fixed", value);
    }

    private Map<String, Integer> scaledTo(int replicas) {
        pool.withObject("/spec").put("replicas", replicas);
        converge();
        return replicas();
    }

    private Map<String, Integer> replicas() {
        Map<String, Integer> replicas = new TreeMap<>();
        stored.forEach((domain, child) -> replicas.put(domain, new Child(child).desired()));
        return replicas;
    }

    private String waitingFor() {
        return pass() instanceof Removal.Wait wait ? wait.obstacle().message() : "nothing";
    }

    private Plan plan() {
        return Plan.of(new ZonalPool(pool), domains, policy, children());
    }

    private List<Child> children() {
        return stored.values().stream().map(Child::new).toList();
    }
}
