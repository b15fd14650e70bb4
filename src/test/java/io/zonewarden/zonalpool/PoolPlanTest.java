package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.simulation.StoredObject;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans, rollouts and removals. */
class PoolPlanTest extends SteppedZonalPool {
    @Test
    void anyHistoryConvergesAndNoDeletionCostsMoreThanItMust() {
        Random random = new Random(3);
        Map<String, Integer> seen = new HashMap<>();
        for (int history = 0; history < 150; history++) {
            pool.edit("/spec").put("rollout", history % 3 == 0 ? "OneDomainAtATime" : "AllAtOnce");
            for (int step = 0; step < 30; step++) {
                disturb(random);
                zonal.sim.said.clear();
                pass();
                zonal.sim.said.stream()
                        .filter(said -> said.contains(": Deleted "))
                        .forEach(said -> seen.merge(said.split(":")[0], 1, Integer::sum));
                seen.merge(zonal.says().contains("Waiting for") ? "waiting" : "not waiting", 1, Integer::sum);
            }
            converge();

            List<Integer> replicas = List.copyOf(replicas().values());
            assertThat(replicas().keySet()).as(zonal.says()).containsExactlyElementsOf(domains);
            assertThat(replicas.stream().mapToInt(Integer::intValue).sum()).isEqualTo(pool.replicas());
            assertThat(Collections.max(replicas) - Collections.min(replicas)).isLessThanOrEqualTo(1);
            assertThat(Condition.find(pool.json, "Ready")).get().matches(Condition::isTrue);
        }
        assertThat(seen)
                .hasSize(4)
                .allSatisfy((kind, count) -> assertThat(count).isGreaterThan(30));
    }

    @Test
    void aCordonedDomainKeepsWhatItHasAndDoesNotGrow() {
        converge();
        zonal.sim.policy("{domains: [{name: a, cordoned: true}]}");

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(scaledTo(10)).hasToString("{a=2, b=4, c=4}");
        assertThat(scaledTo(3)).hasToString("{a=1, b=1, c=1}");
    }

    @Test
    void aRemovedDomainStaysWhileTheOthersCannotGrow() {
        converge();
        zonal.sim.policy("{domains: [{name: a, cordoned: true}, {name: b, cordoned: true}]}");
        listDomains(List.of("a", "b"));

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(waitingFor()).contains("to run 6 replicas, not 4");
    }

    @Test
    void autoscaledChildrenStartInRangeAndKeepTheirReplicas() {
        pool.edit("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "3")
                .put(Autoscaling.MAX, "9");
        assertThat(scaledTo(6)).hasToString("{a=3, b=3, c=3}");

        zonal.child("a").edit("/spec").put("replicas", 8);

        assertThat(scaledTo(1)).hasToString("{a=8, b=3, c=3}");
    }

    @Test
    void nobodyShrinksInFavourOfAChildThatIsRefused() {
        scaledTo(12);
        listDomains(List.of("a", "b", "c", "d"));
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
        zonal.sim.policy("{domains: [{name: c, weight: 4}]}");
        refusing.add("c");

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
    }

    @Test
    void anAutoscaledChildOfARemovedDomainStaysUntilItIsEmpty() {
        pool.edit("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "0")
                .put(Autoscaling.MAX, "30");
        scaledTo(3);
        zonal.world.pools().forEach(child -> child.edit("/spec").put("replicas", 20));
        listDomains(List.of("a", "b"));

        assertThat(scaledTo(3)).hasToString("{a=20, b=20, c=20}");
        assertThat(waitingFor()).contains("p-c to be empty: it is autoscaled");

        zonal.child("c").edit("/spec").put("replicas", 0);
        assertThat(waitingFor()).contains("p-c to be empty");
        catchUp("c");
        assertThat(pass()).containsExactly("p-c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a | /status   | {}                      | p-c to be deleted
            a | /status   | {availableReplicas: 2}  | p-a to be available
            a | /status   | {upToDateReplicas: 2}   | p-a to be available
            a | /status   | {replicas: 4}           | p-a to be available
            a | /status   | {observedGeneration: 1} | p-a to be available
            b | /metadata | {deletionTimestamp: x}  | p-b to be deleted
            c | /spec     | {paused: true}          | p-c to be unpaused
            """)
    void aRemovedDomainWaitsFor(String domain, String at, String fields, String message) {
        converge();
        listDomains(List.of("a", "b"));
        pass();
        ALL.forEach(this::catchUp);

        zonal.child(domain).edit(at).setAll(yaml(fields));

        assertThat(waitingFor()).contains(message);
        assertThat(deleted).hasSize(fields.equals("{}") ? 1 : 0);
    }

    @Test
    void aPausedChildDoesNotHoldUpTheRemovalOfAnother() {
        converge();
        listDomains(List.of("a"));
        pass();
        ALL.forEach(this::catchUp);
        zonal.child("b").edit("/spec").put("paused", true);

        assertThat(pass()).containsExactly("p-c");
    }

    @Test
    void aReplacementThatDoesNotComeUpStopsTheRest() {
        converge();
        changeImmutable("1");
        pass();
        catchUp("a");
        pass();
        reportAvailable("a", 0);

        assertThat(waitingFor()).contains("p-a to be available before replacing p-b");

        changeImmutable("2");
        assertThat(pass()).containsExactly("p-a");
    }

    @Test
    void childrenThatServeNothingDoNotWaitForEachOther() {
        converge();
        domains.forEach(domain -> reportAvailable(domain, 0));
        changeImmutable("1");

        assertThat(pass()).containsExactly("p-a");
    }

    @Test
    void aCordonedChildIsNotReplacedSinceItWouldComeBackEmpty() {
        converge();
        zonal.sim.policy("{domains: [{name: a, cordoned: true}]}");
        changeImmutable("1");

        assertThat(waitingFor()).contains("A new p-a would have 0 of its 2 replicas");
    }

    @Test
    void anAutoscaledChildIsNotReplacedByASmallerOne() {
        pool.edit("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "1")
                .put(Autoscaling.MAX, "9");
        converge();
        zonal.child("a").edit("/spec").put("replicas", 8);
        converge();
        changeImmutable("1");
        assertThat(waitingFor()).contains("A new p-a would have 2 of its 8 replicas");

        pool.edit("/spec").put("replicas", 24);
        assertThat(pass()).containsExactly("p-a");
    }

    @Test
    void oneDomainRollsAtATimeAndOneThatFailsStopsTheRestUntilItIsRepaired() {
        pool.edit("/spec").put("rollout", "OneDomainAtATime");
        changeVersion("v1");
        converge();
        changeVersion("v2");
        pass();
        catchUp("a");
        pass();
        reportAvailable("b", 1);
        pass();
        assertThat(versions()).containsExactly("v2", "v2", "v1");
        assertThat(zonal.says()).isEqualTo("RollingOut: p-c keeps its template until p-b has rolled out.");

        changeVersion("v3");
        pass();
        assertThat(versions()).containsExactly("v2", "v3", "v1");
        converge();
        assertThat(versions()).containsOnly("v3");
    }

    @Test
    void inAuditModeANewVersionOfTheControlPlaneIsOnlyReported() {
        pool.edit("/spec").put("followControlPlaneVersion", true);
        zonal.world
                .cluster
                .edit("/spec")
                .set("controlPlaneRef", yaml("{apiGroup: g, kind: HostedControlPlane, name: cp}"));
        StoredObject controlPlane = zonal.world.server.add(
                yaml(
                        "{apiVersion: g/v1, kind: HostedControlPlane, metadata: {namespace: default, name: cp}, spec: {version: v1}}"));
        converge();
        zonal.sim.policy("{mode: Audit}");
        controlPlane.edit("/spec").put("version", "v2");

        assertThat(scaledTo(9)).hasToString("{a=3, b=3, c=3}");
        assertThat(versions()).containsOnly("v1");
        assertThat(zonal.says().split("does not go to v2", -1)).hasSize(4);
    }

    @Test
    void aCordonOrDrainHoldsAnAutoscaledChildAtItsSize() {
        pool.edit("/spec/template/metadata/annotations")
                .put(Autoscaling.MIN, "1")
                .put(Autoscaling.MAX, "9");
        converge();
        zonal.sim.policy("{domains: [{name: a, cordoned: true}, {name: b, drain: true}]}");

        assertThat(scaledTo(6)).hasToString("{a=2, b=2, c=2}");
        assertThat(zonal.children().values().stream()
                        .map(child ->
                                Autoscaling.of(child.object()).orElseThrow().max()))
                .containsExactly(2, 2, 9);
        assertThat(zonal.says()).containsOnlyOnce("is autoscaled").contains("p-b is autoscaled");

        zonal.sim.policy("{}");
        converge();
        assertThat(zonal.children().values())
                .allSatisfy(child -> assertThat(Autoscaling.of(child.object())).contains(new Autoscaling(1, 9)));
    }

    @Test
    void noDomainsMeansNoRemoval() {
        converge();
        zonal.world.cluster.edit("/status").remove("failureDomains");

        assertThat(scaledTo(0)).hasToString("{a=2, b=2, c=2}");
    }

    private void disturb(Random random) {
        String domain = ALL.get(random.nextInt(ALL.size()));
        switch (random.nextInt(12)) {
            case 0 -> pool.edit("/spec").put("replicas", random.nextInt(15));
            case 1 ->
                listDomains(ALL.stream()
                        .filter(name -> name.equals(domain) || random.nextBoolean())
                        .toList());
            case 2 -> changeVersion("v" + random.nextInt(3));
            case 3 -> changeImmutable("v" + random.nextInt(2));
            case 4 ->
                Optional.ofNullable(zonal.children().get(domain))
                        .ifPresent(child -> reportAvailable(domain, child.desired() / 2));
            case 5 -> pool.edit("").remove("status");
            default -> ALL.stream().filter(name -> random.nextInt(3) > 0).forEach(this::catchUp);
        }
    }
}
