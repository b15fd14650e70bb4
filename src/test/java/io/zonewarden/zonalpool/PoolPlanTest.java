package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans, rollouts and removals. */
class PoolPlanTest extends PlanModel {
    @Test
    void anyHistoryConvergesAndNoDeletionCostsMoreThanItMust() {
        Random random = new Random(3);
        Map<Class<?>, Integer> seen = new HashMap<>();
        for (int history = 0; history < 150; history++) {
            pool.withObject("/spec").put("rollout", history % 3 == 0 ? "OneDomainAtATime" : "AllAtOnce");
            for (int step = 0; step < 30; step++) {
                disturb(random);
                ChildDeletion removal = pass();
                seen.merge(removal.getClass(), 1, Integer::sum);
                checkSafety(removal);
            }
            converge();
            List<Integer> replicas = List.copyOf(replicas().values());
            assertThat(replicas().keySet()).containsExactlyElementsOf(domains);
            assertThat(replicas.stream().mapToInt(Integer::intValue).sum()).isEqualTo(new ZonalPool(pool).replicas());
            assertThat(Collections.max(replicas) - Collections.min(replicas)).isLessThanOrEqualTo(1);
            assertThat(plan().shares()).allMatch(DomainShare::inSync);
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
        assertThat(replicas()).hasToString("{a=3, b=3, c=3, d=2}");
        catchUp("d");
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
        assertThat(pass()).isInstanceOf(ChildDeletion.Retire.class);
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
        assertThat(ChildDeletion.next(plan(), Set.of())).isInstanceOf(ChildDeletion.Retire.class);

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

        assertThat(ChildDeletion.next(plan(), Set.of()))
                .isInstanceOfSatisfying(
                        ChildDeletion.Retire.class,
                        next -> assertThat(next.child().name()).isEqualTo("p-c"));
    }

    @Test
    void aReplacementThatDoesNotComeUpStopsTheRest() {
        converge();
        changeImmutable("1");
        pass();
        catchUp("a");
        pass();
        stored.get("a").set("status", ZonalPools.status(stored.get("a"), 0));

        assertThat(waitingFor()).contains("p-a to be available before replacing p-b");

        changeImmutable("2");
        assertThat(pass())
                .isInstanceOfSatisfying(
                        ChildDeletion.Replace.class,
                        next -> assertThat(next.child().name()).isEqualTo("p-a"));
    }

    @Test
    void childrenThatServeNothingDoNotWaitForEachOther() {
        converge();
        stored.values().forEach(child -> child.set("status", ZonalPools.status(child, 0)));
        changeImmutable("1");

        assertThat(pass()).isInstanceOf(ChildDeletion.Replace.class);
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
        assertThat(pass()).isInstanceOf(ChildDeletion.Replace.class);
    }

    @Test
    void oneDomainRollsAtATimeAndOneThatFailsStopsTheRestUntilItIsRepaired() {
        pool.withObject("/spec").put("rollout", "OneDomainAtATime");
        changeVersion("v1");
        converge();
        changeVersion("v2");
        pass();
        catchUp("a");
        pass();
        stored.get("b").set("status", ZonalPools.status(stored.get("b"), 1));
        pass();
        assertThat(versions()).containsExactly("v2", "v2", "v1");
        assertThat(plan().holds().map(Blocker::message))
                .containsExactly("p-c keeps its template until p-b has rolled out.");

        changeVersion("v3");
        pass();
        assertThat(versions()).containsExactly("v2", "v3", "v1");
        converge();
        assertThat(versions()).containsOnly("v3");
    }

    @Test
    void inAuditModeANewVersionOfTheControlPlaneIsOnlyReported() {
        pool.withObject("/spec").put("followControlPlaneVersion", true);
        changeVersion("v1");
        converge();
        mode = Mode.AUDIT;
        changeVersion("v2");

        assertThat(scaledTo(9)).hasToString("{a=3, b=3, c=3}");
        assertThat(versions()).containsOnly("v1");
        assertThat(plan().holds()).hasSize(3).allMatch(hold -> hold.message().contains("does not go to v2"));
    }

    @Test
    void aCordonOrDrainHoldsAnAutoscaledChildAtItsSize() {
        pool.withObject("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "1")
                .put(Autoscaling.MAX, "9");
        converge();
        policy = PlacementPolicy.of(yaml("{spec: {domains: [{name: a, cordoned: true}, {name: b, drain: true}]}}"));

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(stored.values().stream()
                        .map(child -> Autoscaling.of(child).orElseThrow().max()))
                .containsExactly(2, 2, 9);
        assertThat(states().notices()).singleElement().asString().contains("p-b is autoscaled");

        policy = PlacementPolicy.NONE;
        converge();
        assertThat(stored.values())
                .allSatisfy(child -> assertThat(Autoscaling.of(child)).contains(new Autoscaling(1, 9)));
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
            case 2 -> changeVersion("v" + random.nextInt(3));
            case 3 -> changeImmutable("v" + random.nextInt(2));
            case 4 ->
                Optional.ofNullable(stored.get(domain))
                        .ifPresent(child ->
                                child.set("status", ZonalPools.status(child, new Child(child).desired() / 2)));
            case 5 -> pool.remove("status");
            default -> ALL.stream().filter(name -> random.nextInt(3) > 0).forEach(this::catchUp);
        }
    }
}
