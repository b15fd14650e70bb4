package io.zonewarden.zonalpool;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedCluster.Zone;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool of six Machines, at 2/2/2, through drains, outages and domains that vanish. */
class CapacityTest {
    private static final Duration SETTLED = ofMinutes(15);
    private static final String DRAIN_C = "{domains: [{name: c, drain: true}]}";
    private static final String REPLACE = "{outage: {action: Replace, after: 2m, keepFor: 1h}}";

    private final History sim = new History(1);

    private static final class History {
        final SimulatedZonalPool zonal;
        final SimulatedCluster world;

        /** The fewest working Machines that the deletion of one has left. */
        int lowestAfterDeletion = Integer.MAX_VALUE;

        History(long seed) {
            zonal = new SimulatedZonalPool(
                    seed,
                    Map.of(
                            "ZONEWARDEN_PROGRESS_DEADLINE",
                            "1h",
                            "ZONEWARDEN_PROVISION_TIMEOUT",
                            "1h",
                            "ZONEWARDEN_BACKOFF_MAX",
                            "5m"));
            world = zonal.world;
            world.beforeScaleDown = victim -> {
                if (works(victim)) {
                    noteWorking(worker -> !worker.equals(victim));
                }
            };
            world.server.admission.add(write -> {
                if (write.plural().equals("machinedeployments") && write.after() == null) {
                    noteWorking(worker ->
                            !worker.view().deployment().equals(write.target().name()));
                }
            });
            run(ofMinutes(10));
        }

        /** Returns the children's replicas afterwards, as "2/2/2". */
        String run(Duration time) {
            zonal.sim.run(time);
            return zonal.children().values().stream()
                    .filter(child -> !child.deleting())
                    .map(child -> String.valueOf(child.desired()))
                    .collect(Collectors.joining("/"));
        }

        void policy(String spec) {
            zonal.sim.policy(spec);
        }

        void zones(Zone state, String... names) {
            List.of(names).forEach(name -> world.zones.put(name, state));
        }

        void askToStay(String domain) {
            zonal.sim.workersIn(domain).get(0).annotate(Marks.STAY, "");
        }

        private void noteWorking(Predicate<SimulatedMachine> left) {
            lowestAfterDeletion = Math.min(lowestAfterDeletion, (int)
                    world.workers().stream().filter(left.and(this::works)).count());
        }

        private boolean works(SimulatedMachine machine) {
            return world.nodeIsUp(machine) && !machine.deleting();
        }
    }

    @Test
    void noHistoryOfDrainsWeightsAndDomainsRunsShortAndEachEndsEven() {
        Random random = new Random(5);
        int withDeletions = 0;
        for (int seed = 0; seed < 25; seed++) {
            History history = new History(seed);
            for (int step = 0; step < 25; step++) {
                String domain = List.of("a", "b", "c", "d").get(random.nextInt(4));
                switch (random.nextInt(6)) {
                    case 0, 1 -> history.policy("{domains: [{name: %s, drain: true}]}".formatted(domain));
                    case 2 -> history.policy("{domains: [{name: %s, weight: 4}]}".formatted(domain));
                    case 3 -> history.world.publish(List.of("a", "b", "c", "d").subList(0, 2 + random.nextInt(3)));
                    case 4 -> history.zones(Zone.FULL, domain);
                    default -> history.world.zones.clear();
                }
                history.run(ofSeconds(10L * random.nextInt(12)));
            }
            history.policy("{}");
            history.world.zones.clear();
            history.world.publish(List.of("a", "b", "c", "d"));

            assertThat(history.run(SETTLED)).as("seed %d", seed).isEqualTo("2/2/1/1");
            assertThat(history.lowestAfterDeletion).as("seed %d", seed).isGreaterThanOrEqualTo(6);
            withDeletions += history.world.created > 8 ? 1 : 0;
        }
        assertThat(withDeletions).isGreaterThan(20);
    }

    @Test
    void aNewDomainThatLaunchesNothingCostsNoMachine() {
        sim.zones(Zone.FULL, "d");
        sim.world.publish(List.of("a", "b", "c", "d"));

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2/1");
        assertThat(sim.zonal.says()).contains("WaitingForCapacity: p-c keeps 1 more than its share");

        sim.world.zones.clear();
        assertThat(sim.run(SETTLED)).isEqualTo("2/2/1/1");
    }

    @Test
    void aDrainDeletesOneAtATimeAndIsUndone() {
        sim.policy(DRAIN_C);
        for (int tick = 0; tick < 60; tick++) {
            sim.run(ofSeconds(10));
            assertThat(sim.world.workers())
                    .filteredOn(SimulatedMachine::deleting)
                    .hasSizeLessThanOrEqualTo(1);
        }
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
        assertThat(sim.zonal.says()).isEmpty();

        sim.policy("{}");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void aDeletionThatMayHangIsNotWaitedFor() {
        PoolObjects child = new PoolObjects(Capi.LATEST, "p", "{}", "ccc");
        child.deployment.withObject("/spec").put("replicas", 2);
        PoolObjects.markDeleting(child.machines.get(0));
        IntSupplier leaving =
                () -> new Child(child.deployment, child.state(Instant.EPOCH).pool("MachineDeployment/p")).leaving();
        assertThat(leaving.getAsInt()).isOne();

        PoolObjects.fail(child.machines.get(0), "NodeReady");

        assertThat(leaving.getAsInt()).isZero();
    }

    @Test
    void aDrainGoesOnlyAsFarAsTheOthersGrow() {
        sim.zones(Zone.FULL, "b");
        sim.policy(DRAIN_C);

        assertThat(sim.run(SETTLED)).isEqualTo("3/3/1");
        assertThat(sim.zonal.says()).contains("Draining: p-c keeps 1 more");
    }

    @Test
    void theLastOpenDomainIsNotEmptied() {
        sim.policy("{domains: [{name: a, cordoned: true}, {name: b, cordoned: true}, {name: c, drain: true}]}");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
    }

    @Test
    void anOutageElsewherePausesADrain() {
        sim.zones(Zone.DARK, "b");
        sim.policy("{outage: {action: Replace}, domains: [{name: c, drain: true}]}");

        assertThat(sim.run(SETTLED)).startsWith("6/").endsWith("/2");
        assertThat(sim.zonal.says()).contains("The drain of c is paused, as domain b is out");

        sim.zones(Zone.OK, "b");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
    }

    @ParameterizedTest
    @ValueSource(strings = {DRAIN_C, "{domains: [{name: a, weight: 4}]}"})
    void nodesThatCannotBeSeenAreNotTakenForDead(String policy) {
        List<SimulatedMachine> own = sim.zonal.sim.workersIn("c");
        sim.zones(Zone.FULL, "a", "b");
        sim.policy(policy);
        sim.run(ofMinutes(1));
        sim.world.nodesUnseen = true;

        sim.run(SETTLED);

        assertThat(sim.zonal.sim.workersIn("c")).isEqualTo(own);
        assertThat(sim.lowestAfterDeletion).isGreaterThanOrEqualTo(6);
    }

    @Test
    void aUserCanStillScaleDownWhileNodesCannotBeSeen() {
        sim.world.nodesUnseen = true;
        sim.zonal.scale(3);

        assertThat(sim.run(SETTLED)).isEqualTo("1/1/1");
    }

    @Test
    void anUncordonEndsADrainThoughTheWatchOfPoliciesHasStalled() {
        sim.zones(Zone.FULL, "a", "b");
        sim.policy(DRAIN_C);
        assertThat(sim.run(ofMinutes(2))).isEqualTo("3/3/2");
        List<SimulatedMachine> own = sim.zonal.sim.workersIn("c");

        sim.zonal.sim.stalled.add("placementpolicies");
        sim.policy("{}");
        sim.world.zones.clear();

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.zonal.sim.workersIn("c")).isEqualTo(own);
    }

    @Test
    void aDrainWaitsWhileOthersUseTheClustersBudget() {
        sim.world.addPool("other", 3);
        sim.run(SETTLED);
        sim.world.brokenTemplates.add("other");
        sim.policy(DRAIN_C);
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/2");

        sim.world.brokenTemplates.clear();
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");
    }

    @Test
    void aMachineThatMustStayOutlastsKeepFor() {
        sim.askToStay("c");
        sim.policy(REPLACE);
        sim.zones(Zone.DARK, "c");

        assertThat(sim.run(ofHours(2))).isEqualTo("3/3/2");
    }

    @Test
    void aMachineThatMustStayHoldsItsChild() {
        sim.askToStay("c");
        sim.policy(DRAIN_C);

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.zonal.says()).contains("DrainHeld", "zonewarden.io/stay");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void auditOnlyReports(boolean byTemplate) {
        if (byTemplate) {
            sim.zonal
                    .pool
                    .edit("/spec/template/spec/template/metadata/annotations")
                    .put(Marks.MODE, "Audit");
            sim.run(ofMinutes(1));
        }
        sim.policy("{mode: %s, outage: {action: Replace, keepFor: 1m}, domains: [{name: c, drain: true}]}"
                .formatted(byTemplate ? "Assign" : "Audit"));
        sim.zones(Zone.DARK, "b");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.zonal.says()).contains("b is out. The others would make up", "c is cordoned and not drained");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{outage: {action: Hold}}"})
    void anOutageChangesNothingUnlessReplaceIsAskedFor(String policy) {
        sim.policy(policy);
        sim.zones(Zone.DARK, "c");

        assertThat(sim.run(ofMinutes(30))).isEqualTo("2/2/2");
    }

    @Test
    void aDeadZoneIsMadeUpForAndComesBackWithItsOwnMachines() {
        List<SimulatedMachine> own = sim.zonal.sim.workersIn("c");
        sim.policy(REPLACE);
        sim.zones(Zone.DARK, "c");
        assertThat(sim.run(ofSeconds(110))).isEqualTo("2/2/2");
        assertThat(sim.run(ofMinutes(55))).isEqualTo("3/3/2");
        assertThat(sim.zonal.says()).contains("DomainOut: c is out");

        sim.zones(Zone.OK, "c");

        assertThat(sim.run(ofSeconds(110))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.zonal.sim.workersIn("c")).isEqualTo(own);
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void afterKeepForADeadZoneIsEmptiedAndStillGetsItsShareBack() {
        sim.policy(REPLACE);
        sim.zones(Zone.DARK, "c");
        assertThat(sim.run(ofMinutes(61))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3/0");

        sim.zones(Zone.OK, "c");

        assertThat(sim.run(SETTLED)).isEqualTo("2/2/2");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFlappingZoneCausesNoChurn(boolean afterAnOutage) {
        sim.policy(REPLACE);
        sim.zones(Zone.DARK, "c");
        String before = sim.run(afterAnOutage ? SETTLED : ofSeconds(10));
        int created = sim.world.created;

        for (int flap = 0; flap < 10; flap++) {
            sim.zones(Zone.OK, "c");
            assertThat(sim.run(ofSeconds(90))).isEqualTo(before);
            sim.zones(Zone.DARK, "c");
            assertThat(sim.run(ofSeconds(90))).isEqualTo(before);
        }

        assertThat(sim.world.created).isEqualTo(created).isEqualTo(afterAnOutage ? 8 : 6);
    }

    @Test
    void aScaleDownBesideADeadZoneKeepsEnoughThatWork() {
        sim.zones(Zone.DARK, "c");
        sim.zonal.scale(3);

        assertThat(sim.run(SETTLED)).isEqualTo("2/1/1");
        assertThat(sim.lowestAfterDeletion).isEqualTo(3);
    }

    @Test
    void aVanishedDomainKeepsItsChildForAnHourCountedFromItsLastVanishing() {
        sim.world.publish(List.of("a", "b"));
        assertThat(sim.run(ofMinutes(59))).isEqualTo("2/2/2");
        sim.world.publish(List.of("a", "b", "c"));
        sim.run(ofSeconds(10));
        sim.world.publish(List.of("a", "b"));

        assertThat(sim.run(ofMinutes(59))).isEqualTo("2/2/2");
        assertThat(sim.zonal.says()).contains("DomainVanished: The Cluster no longer publishes c");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
        assertThat(sim.lowestAfterDeletion).isEqualTo(6);
    }

    @Test
    void aVanishedDomainGivesNothingToANewOneAndOnlyTakesItsPartInAScaleDown() {
        sim.world.publish(List.of("a", "b", "d"));
        assertThat(sim.run(SETTLED)).isEqualTo("2/1/2/1");

        sim.zonal.scale(4);

        assertThat(sim.run(SETTLED)).isEqualTo("1/1/1/1");
    }

    @Test
    void aDomainThatThePoolNoLongerListsIsRemovedAtOnce() {
        sim.world.publish(List.of("a", "b"));
        sim.zonal.pool.edit("/spec").putArray("domains").add("a").add("b");

        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
    }

    @Test
    void aDeadZoneThatAlsoVanishesIsKeptForTheLongerOfTheTwoTimes() {
        sim.policy("{outage: {action: Replace, keepFor: 2h}}");
        sim.zones(Zone.DARK, "c");
        sim.world.publish(List.of("a", "b"));

        assertThat(sim.run(ofHours(2))).isEqualTo("3/3/2");
        assertThat(sim.run(SETTLED)).isEqualTo("3/3");
    }
}
