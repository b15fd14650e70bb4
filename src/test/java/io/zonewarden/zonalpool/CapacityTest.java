package io.zonewarden.zonalpool;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool of six Machines, at 2/2/2, through drains, outages and domains that vanish. */
class CapacityTest {
    private static final Duration SETTLED = ofMinutes(15);
    private static final String DRAIN_C = "{domains: [{name: c, drain: true}]}";
    private static final String REPLACE = "{outage: {action: Replace, after: 2m, keepFor: 1h}}";

    private final PoolSimulation sim = new PoolSimulation(1);

    @Test
    void noHistoryOfDrainsWeightsAndDomainsRunsShortAndEachEndsEven() {
        Random random = new Random(5);
        int withDeletions = 0;
        for (int seed = 0; seed < 25; seed++) {
            PoolSimulation history = new PoolSimulation(seed);
            for (int step = 0; step < 25; step++) {
                String domain = List.of("a", "b", "c", "d").get(random.nextInt(4));
                switch (random.nextInt(6)) {
                    case 0, 1 -> history.policy("{domains: [{name: %s, drain: true}]}".formatted(domain));
                    case 2 -> history.policy("{domains: [{name: %s, weight: 4}]}".formatted(domain));
                    case 3 -> history.published = List.of("a", "b", "c", "d").subList(0, 2 + random.nextInt(3));
                    case 4 -> history.full.add(domain);
                    default -> history.full.clear();
                }
                history.run(ofSeconds(10L * random.nextInt(12)));
            }
            history.policy("{}");
            history.full.clear();
            history.published = List.of("a", "b", "c", "d");

            assertThat(history.run(SETTLED)).as("seed %d", seed).isEqualTo("2/2/1/1");
            assertThat(history.lowestAfterDeletion).as("seed %d", seed).isGreaterThanOrEqualTo(6);
            withDeletions += history.created > 8 ? 1 : 0;
        }
        assertThat(withDeletions).isGreaterThan(20);
    }

    @Test
    void aNewDomainThatLaunchesNothingCostsNoMachine() {
        sim.full.add("d");
        sim.published = List.of("a", "b", "c", "d");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2/1");
        assertThat(sim.says()).contains("WaitingForCapacity: p-c keeps 1 more than its share");

        sim.full.clear();
        assertThat(sim.run(SETTLED)).isEqualTo("2/2/1/1");
    }

    @Test
    void aDrainDeletesOneAtATimeAndIsUndone() {
        sim.policy(DRAIN_C);
        for (int tick = 0; tick < 60; tick++) {
            sim.run(ofSeconds(10));
            assertThat(sim.deleting()).isLessThanOrEqualTo(1);
        }
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
        assertThat(sim.says()).isEmpty();

        sim.policy("{}");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void aDeletionThatMayHangIsNotWaitedFor() {
        PoolObjects child = new PoolObjects(Capi.LATEST, "p", "{}", "ccc");
        child.deployment.withObject("/spec").put("replicas", 2);
        PoolObjects.markDeleting(child.machines.get(0));
        IntSupplier leaving = () -> new Child(
                        child.deployment,
                        new ChildMachines(child.view().sets(), child.view().machines()))
                .leaving();
        assertThat(leaving.getAsInt()).isOne();

        PoolObjects.fail(child.machines.get(0), "NodeReady");

        assertThat(leaving.getAsInt()).isZero();
    }

    @Test
    void aDrainGoesOnlyAsFarAsTheOthersGrow() {
        sim.full.add("b");
        sim.policy(DRAIN_C);

        assertThat(sim.run(SETTLED)).isEqualTo("3/3/1");
        assertThat(sim.says()).contains("Draining: p-c keeps 1 more");
    }

    @Test
    void theLastOpenDomainIsNotEmptied() {
        sim.policy("{domains: [{name: a, cordoned: true}, {name: b, cordoned: true}, {name: c, drain: true}]}");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
    }

    @Test
    void anOutageElsewherePausesADrain() {
        sim.fail("b");
        sim.policy("{outage: {action: Replace}, domains: [{name: c, drain: true}]}");

        assertThat(sim.run(SETTLED)).startsWith("6/").endsWith("/2");
        assertThat(sim.says()).contains("The drain of c is paused, as domain b is out");

        sim.recover("b");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
    }

    @ParameterizedTest
    @ValueSource(strings = {DRAIN_C, "{domains: [{name: a, weight: 4}]}"})
    void nodesThatCannotBeSeenAreNotTakenForDead(String policy) {
        List<String> own = sim.machinesIn("c");
        sim.full.addAll(List.of("a", "b"));
        sim.policy(policy);
        sim.run(ofMinutes(1));
        sim.nodesUnseen = true;

        sim.run(SETTLED);

        assertThat(sim.machinesIn("c")).isEqualTo(own);
        assertThat(sim.lowestAfterDeletion).isGreaterThanOrEqualTo(6);
    }

    @Test
    void aUserCanStillScaleDownWhileNodesCannotBeSeen() {
        sim.nodesUnseen = true;
        sim.scale(3);

        assertThat(sim.run(SETTLED)).isEqualTo("1/1/1");
    }

    @Test
    void aDrainWaitsWhileOthersUseTheClustersBudget() {
        sim.otherMoves = 1;
        sim.policy(DRAIN_C);
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/2");

        sim.otherMoves = 0;
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
    }

    @Test
    void aMachineThatMustStayOutlastsKeepFor() {
        sim.askToStay("c");
        sim.policy(REPLACE);
        sim.fail("c");

        assertThat(sim.run(ofHours(2))).isEqualTo("3/3/2");
    }

    @Test
    void aMachineThatMustStayHoldsItsChild() {
        sim.askToStay("c");
        sim.policy(DRAIN_C);

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.says()).contains("DrainHeld", "zonewarden.io/stay");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void auditOnlyReports(boolean byTemplate) {
        if (byTemplate) {
            sim.pool
                    .withObject("/spec/template/spec/template/metadata/annotations")
                    .put(Mode.ANNOTATION, "Audit");
        } else {
            sim.mode = Mode.AUDIT;
        }
        sim.policy("{outage: {action: Replace, keepFor: 1m}, domains: [{name: c, drain: true}]}");
        sim.fail("b");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.says()).contains("b is out. The others would make up", "c is cordoned and not drained");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{outage: {action: Hold}}"})
    void anOutageChangesNothingUnlessReplaceIsAskedFor(String policy) {
        sim.policy(policy);
        sim.fail("c");

        assertThat(sim.run(ofMinutes(30))).isEqualTo("2/2/2");
    }

    @Test
    void aDeadZoneIsMadeUpForAndComesBackWithItsOwnMachines() {
        List<String> own = sim.machinesIn("c");
        sim.policy(REPLACE);
        sim.fail("c");
        assertThat(sim.run(ofSeconds(110))).isEqualTo("2/2/2");
        assertThat(sim.run(ofMinutes(55))).isEqualTo("3/3/2");
        assertThat(sim.says()).contains("DomainOut: c is out");

        sim.recover("c");

        assertThat(sim.run(ofSeconds(110))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.machinesIn("c")).isEqualTo(own);
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void afterKeepForADeadZoneIsEmptiedAndStillGetsItsShareBack() {
        sim.policy(REPLACE);
        sim.fail("c");
        assertThat(sim.run(ofMinutes(61))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");

        sim.recover("c");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFlappingZoneCausesNoChurn(boolean afterAnOutage) {
        sim.policy(REPLACE);
        sim.fail("c");
        String before = sim.run(afterAnOutage ? SETTLED : ofSeconds(10));
        int created = sim.created;

        for (int flap = 0; flap < 10; flap++) {
            sim.recover("c");
            assertThat(sim.run(ofSeconds(90))).isEqualTo(before);
            sim.fail("c");
            assertThat(sim.run(ofSeconds(90))).isEqualTo(before);
        }

        assertThat(sim.created).isEqualTo(created).isEqualTo(afterAnOutage ? 8 : 6);
    }

    @Test
    void aScaleDownBesideADeadZoneKeepsEnoughThatWork() {
        sim.fail("c");
        sim.scale(3);

        assertThat(sim.run(SETTLED)).isEqualTo("2/1/1");
        assertThat(sim.lowestAfterDeletion).isEqualTo(3);
    }

    @Test
    void aVanishedDomainKeepsItsChildForAnHourCountedFromItsLastVanishing() {
        sim.published = List.of("a", "b");
        assertThat(sim.run(ofMinutes(59))).isEqualTo("2/2/2");
        sim.published = List.of("a", "b", "c");
        sim.run(ofSeconds(10));
        sim.published = List.of("a", "b");

        assertThat(sim.run(ofMinutes(59))).isEqualTo("2/2/2");
        assertThat(sim.says()).contains("DomainVanished: The Cluster no longer publishes c");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void aVanishedDomainGivesNothingToANewOneAndOnlyTakesItsPartInAScaleDown() {
        sim.published = List.of("a", "b", "d");
        assertThat(sim.run(SETTLED)).isEqualTo("2/1/2/1");

        sim.scale(4);

        assertThat(sim.run(SETTLED)).isEqualTo("1/1/1/1");
    }

    @Test
    void aDomainThatThePoolNoLongerListsIsRemovedAtOnce() {
        sim.published = List.of("a", "b");
        sim.pool.withArray("/spec/domains").add("a").add("b");

        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
    }

    @Test
    void aDeadZoneThatAlsoVanishesIsKeptForTheLongerOfTheTwoTimes() {
        sim.policy("{outage: {action: Replace, keepFor: 2h}}");
        sim.fail("c");
        sim.published = List.of("a", "b");

        assertThat(sim.run(ofHours(2))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
    }
}
