package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.simulation.MachineWrite.Verb;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One story each, on nine workers at 3/3/3. {@link Simulation} checks the budget and the ready count throughout. */
class OutageTest {
    private static final String REPLACE = "{outage: {action: Replace}}";

    private final Simulation prod = new Simulation(1, 9);
    private final List<String> originals = prod.names();

    @Test
    void byDefaultItOnlyTellsWhatIsShortWhatIsStuckAndWhatWouldHelp() {
        prod.world.healthCheck = true;
        prod.zone("b", DARK).run(30);

        assertThat(prod.writes).isEmpty();
        assertThat(prod.ready()).isEqualTo("3/0/3");
        assertSaid(
                "DomainOut: Domain b is out",
                "3 workers short, at 6 of 9",
                "outage.action: Replace",
                "Stuck in deletion: m");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void workersAreReplacedAllAtOnceAndTheOriginalsComeBack(boolean healthCheck) {
        prod.world.healthCheck = healthCheck;
        prod.policy(REPLACE).zone("b", DARK).run(2);
        assertThat(prod.writes).isEmpty();

        prod.run(1);
        assertThat(prod.detached()).isEqualTo("0/3/0");
        prod.run(60);
        assertThat(prod.world.spread(machine -> true))
                .as("no Machine was sent to try b")
                .isIn("5/3/4", "4/3/5");

        prod.zone("b", OK).settle();
        assertThat(prod.names()).isEqualTo(originals);
    }

    @Test
    void aMoveToAnotherManagementClusterLosesNothing() {
        prod.policy(REPLACE).zone("b", DARK).run(10).move();

        prod.run(10).zone("b", OK).settle();

        assertThat(prod.names()).isEqualTo(originals);
    }

    @Test
    void aZoneThatFlapsCausesNoChurn() {
        prod.policy(REPLACE);
        for (int flap = 0; flap < 10; flap++) {
            prod.zone("b", DOWN).run(1).zone("b", OK).run(1);
        }
        assertThat(prod.writes).isEmpty();

        for (int flap = 0; flap < 10; flap++) {
            prod.zone("b", DOWN).run(5).zone("b", OK).run(1);
        }
        assertThat(prod.writes)
                .filteredOn(write -> !write.machine().controlPlane())
                .hasSize(3)
                .allMatch(write -> write.verb() == Verb.DETACH);
    }

    @Test
    void aHoldEndsAfterKeepForAndLeavesAnothersMarkAlone() {
        prod.world.healthCheck = true;
        SimulatedMachine theirs = prod.workersIn("b").get(0);
        theirs.annotate(Names.SKIP_REMEDIATION, "");
        prod.policy("{outage: {action: Hold, keepFor: 1h}}").zone("b", DOWN).run(60);
        assertThat(prod.names()).isEqualTo(originals);

        prod.run(10);

        assertThat(prod.workersIn("b")).filteredOn(SimulatedMachine::hasNode).containsExactly(theirs);
        prod.zone("b", OK).run(10);
        assertThat(prod.world.machines()).filteredOn(Simulation::isMarked).containsExactly(theirs);
    }

    @Test
    void detachedMachinesAreDeletedAfterKeepFor() {
        prod.policy("{outage: {action: Replace, keepFor: 1h}}").zone("b", DOWN).run(60);
        assertThat(prod.detached()).isEqualTo("0/3/0");

        assertThat(prod.run(10).workersIn("b")).noneMatch(SimulatedMachine::hasNode);
    }

    static Stream<Arguments> standstills() {
        return Stream.of(
                standstill("", prod -> prod.zone("a", DOWN).zone("c", DOWN)),
                standstill("", prod -> prod.world.cluster.edit("/spec").put("paused", true)),
                standstill("WouldDetach: Audit mode", prod -> prod.policy("{mode: Audit, outage: {action: Replace}}")),
                standstill("WouldHold: Audit mode", prod -> prod.policy("{mode: Audit, outage: {action: Hold}}")),
                standstill("placement is Off", prod -> prod.policy("{mode: 'Off', outage: {action: Replace}}")));
    }

    @ParameterizedTest
    @MethodSource("standstills")
    void writesNothing(String words, Consumer<Simulation> bend) {
        bend.accept(prod.policy(REPLACE).zone("b", DARK));

        assertThat(prod.run(30).writes).isEmpty();
        assertThat(String.join("\n", prod.said)).contains(words);
    }

    static Stream<Arguments> exemptions() {
        return Stream.of(
                standstill(
                        "its template fixes where it runs",
                        prod -> Capi.in("b", prod.pool().edit("/spec/template"))),
                standstill("pins its zone", prod -> prod.world.server.add(yaml("""
{apiVersion: g/v1, kind: DockerMachine, metadata: {namespace: default, name: md}, spec: {subnet: zonal}}"""))),
                standstill(
                        "placement is Off",
                        prod -> PoolObjects.annotate(prod.pool().edit("/spec/template"), Marks.MODE, "Off")),
                standstill(
                        "placement is Off",
                        prod -> prod.world.workers().forEach(worker -> worker.annotate(Marks.MODE, "Off"))),
                standstill(
                        "its MachinePool",
                        prod -> prod.world
                                .workers()
                                .forEach(worker ->
                                        worker.edit("/metadata/labels").put(Names.POOL_NAME, "p"))),
                standstill(
                        "annotated zonewarden.io/stay",
                        prod -> prod.world.workers().forEach(worker -> worker.annotate(Marks.STAY, "true"))),
                standstill(
                        "no other domain is open",
                        prod -> PoolObjects.annotate(prod.pool().edit("/spec/template"), Marks.DOMAINS, "b")),
                standstill(
                        "no other domain is open",
                        prod -> prod.policy(
                                "{outage: {action: Replace}, domains: [{name: a, cordoned: true}, {name: c, maxMachines: 3}]}")));
    }

    @ParameterizedTest
    @MethodSource("exemptions")
    void detachesNothingThatWouldNotBeReplacedElsewhere(String words, Consumer<Simulation> bend) {
        bend.accept(prod.policy(REPLACE).zone("b", DARK));

        assertThat(prod.run(30).detached()).isEqualTo("0/0/0");
        assertSaid("NotReplaced", words);
    }

    @Test
    void aSecondZoneGetsWhatIsLeftOfTheBudgetAndTheRestIsHeld() {
        prod.world.healthCheck = true;
        prod.policy(REPLACE).zone("b", DARK).run(10).zone("c", DARK).run(30);

        assertThat(prod.detached()).isEqualTo("0/3/2");
        assertThat(prod.world.machines()).noneMatch(SimulatedMachine::deleting);
        assertSaid("NotReplaced", "outage.maxDetached allows 5 detached Machines");
        assertThat(prod.zone("b", OK).zone("c", OK).settle().ready()).isEqualTo("3/3/3");
    }

    @Test
    void detachingStopsWhenReplacementsDoNotAppear() {
        prod.world.preflightBlocks = true;
        prod.policy("{outage: {action: Replace, maxDetached: 100%}}")
                .zone("b", DARK)
                .run(10)
                .zone("c", DARK)
                .run(10);

        assertThat(prod.detached()).isEqualTo("0/3/0");
        assertSaid("ReplacementsBlocked", "the control plane is upgrading");
        prod.zone("b", OK).zone("c", OK).settle();
        assertThat(prod.names()).isEqualTo(originals);
    }

    @Test
    void aReplacementThatFailsTooIsTriedInTheLastDomain() {
        prod.policy(REPLACE).zone("c", FULL).zone("b", DARK).run(30);

        assertThat(prod.ready()).isEqualTo("6/0/3");
    }

    @ParameterizedTest
    @CsvSource({"12, 4/4/4", "6, 2/2/2", "3, 1/1/1", "0, 0/0/0"})
    void replicasMayChangeInMidOutage(int replicas, String spread) {
        prod.policy("{rebalance: {enabled: true, strategy: Surge, minInterval: 0s}, outage: {action: Replace}}")
                .zone("b", DARK)
                .run(10)
                .scale(replicas)
                .run(10);
        assertThat(prod.world.ready()).isEqualTo(replicas);

        assertThat(prod.zone("b", OK).run(30).settle().ready()).isEqualTo(spread);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{mode: Audit, outage: {action: Replace}}"})
    void turningItOffInMidOutageEndsTheHoldsAndDeletesNoOriginal(String policy) {
        prod.policy("{outage: {action: Replace, maxDetached: 2}}")
                .zone("b", DARK)
                .run(10)
                .policy(policy)
                .run(600);

        assertThat(prod.detached()).isEqualTo("0/2/0");
        assertThat(prod.world.machines())
                .noneMatch(machine -> !machine.view().detached() && machine.has(Names.SKIP_REMEDIATION));
        assertThat(prod.zone("b", OK).settle().names()).isEqualTo(originals);
    }

    @ParameterizedTest
    @EnumSource(names = {"FULL", "DARK"})
    void aFailedLaunchIsTriedElsewhereEvenIfItsDeletionHangs(SimulatedCluster.Zone state) {
        Simulation small = new Simulation(2, 1)
                .policy("{outage: {action: Replace, maxDetached: 5}}")
                .zone("b", FULL)
                .scale(3)
                .run(2)
                .zone("b", state)
                .run(20);

        assertThat(small.ready()).isIn("2/0/1", "1/0/2");
        assertThat(small.said).anyMatch(said -> said.startsWith("LaunchRetried"));
    }

    @ParameterizedTest
    @CsvSource({"10, 2", "15, 0"})
    void aPoolThatFailsEverywhereIsNotRetried(int replicas, int retries) {
        prod.world.brokenTemplates.add("md");
        prod.policy(REPLACE).scale(replicas).run(600);

        assertThat(prod.verbs()).filteredOn(Verb.DETACH::equals).hasSize(retries);
        assertSaid("LaunchesFailEverywhere", "The template is the likely cause");
    }

    @Test
    void planSaysWhatThePolicyWouldDoAboutALoss() {
        prod.policy("{outage: {action: Replace, maxDetached: 2}}");

        assertThat(String.join("\n", new Preview(prod.state(), Replacements.unchecked()).ifLost("b")))
                .contains(
                        "Would detach: " + prod.workersIn("b").get(0).name() + ", "
                                + prod.workersIn("b").get(1).name() + "\n",
                        "Would hold: " + prod.workersIn("b").get(2).name(),
                        "outage.maxDetached allows 2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void survivorsDoNotShowThatADomainIsBack(boolean moved) {
        Simulation large = new Simulation(1, 15).policy(REPLACE).run(5);
        List<SimulatedMachine> dead = large.world.workers().stream()
                .filter(worker -> worker.zone().equals("b"))
                .limit(4)
                .toList();
        dead.forEach(worker -> worker.terminated = true);
        assertThat(large.run(10).detached()).isEqualTo("0/4/0");

        if (moved) {
            large.move();
        } else {
            dead.subList(0, 2).forEach(large.world.server::remove);
        }

        assertThat(large.run(30).verbs()).doesNotContain(Verb.DELETE);
    }

    @Test
    void turningItOffKeepsReplacementsThatAreStillBooting() {
        prod.world.brokenTemplates.add("md");
        prod.policy(REPLACE)
                .zone("b", DOWN)
                .run(5)
                .policy("{}")
                .run(3)
                .world
                .brokenTemplates
                .clear();

        assertThat(prod.settle().ready()).isIn("5/0/4", "4/0/5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"configmaps", "outages"})
    void workersAreReplacedThoughNoRecordCanBeStored(String refused) {
        prod.world.server.admission.add(write -> {
            if (write.plural().equals(refused)) {
                throw new ApiException(403, "over quota");
            }
        });

        assertThat(prod.policy(REPLACE).zone("b", DARK).run(3).detached()).isEqualTo("0/3/0");
        assertThat(prod.run(5).ready()).isIn("5/0/4", "4/0/5");
    }

    private static Arguments standstill(String words, Consumer<Simulation> bend) {
        return arguments(words, bend);
    }

    private void assertSaid(String... words) {
        assertThat(prod.said).anySatisfy(said -> assertThat(said).contains(words));
    }
}
