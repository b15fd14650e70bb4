package io.zonewarden.resilience.outage;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static io.zonewarden.simulation.SimulatedCluster.Zone.GONE;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When an Outage opens and closes, and what it tells, on nine workers at 3/3/3. */
class OutageRecordTest {
    private static final String REPLACE = "{outage: {action: Replace}}";

    private final Simulation prod = new Simulation(1, 9);

    @Test
    void itTellsTheStoryThroughARestartAndAMove() {
        List<String> originals =
                prod.workersIn("b").stream().map(SimulatedMachine::name).toList();
        prod.policy(REPLACE).zone("b", DARK).run(10).restart();
        prod.run(1).move().run(10);
        OutageStatus out = only().status();
        assertThat(out.originals())
                .extracting(OutageStatus.Original::name)
                .containsExactlyInAnyOrderElementsOf(originals);
        assertThat(out.replacements()).hasSize(3);
        assertThat(out.terms().orElseThrow().keepFor()).isEqualTo(Duration.ofHours(4));

        prod.zone("b", OK).settle();

        assertThat(steps())
                .containsExactly(
                        "Detected", "MachinesDetached", "WorkersReplaced", "DomainBack", "MachinesReturned", "Over");
        assertThat(only().status().shortage().before()).isBetween(Duration.ofMinutes(2), Duration.ofMinutes(5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void inABacklogItOpensAtOnceAndTellsOfDetachmentsWithinAMinuteWithTheirTrueTime(boolean backlogEnds) {
        prod.policy(REPLACE)
                .behind(true)
                .zone("b", DARK)
                .zone("a", FULL)
                .zone("c", FULL)
                .run(1);
        assertThat(only().status().originals()).hasSize(3);
        while (prod.state().machines().stream().noneMatch(Machine::detached)) {
            prod.tick();
        }
        Instant detached = prod.state().now();

        prod.run(Duration.ofSeconds(30));
        assertThat(steps()).containsExactly("Detected");

        prod.behind(!backlogEnds).run(Duration.ofSeconds(backlogEnds ? 10 : 40));
        assertThat(steps()).containsExactly("Detected", "MachinesDetached");
        assertThat(only().status().timeline().get(1).time()).isEqualTo(detached);
    }

    @Test
    void deletedNodesAreAnOutageAtOnceAndNoReplacementGoesThere() {
        prod.world.healthCheck = true;

        prod.zone("b", GONE).tick();
        assertThat(only().isOut()).isTrue();

        assertThat(prod.run(300).world.spread(machine -> true)).isIn("5/0/4", "4/0/5");
        assertThat(prod.metrics().get("zonewarden.domain.out").gauge().value()).isEqualTo(1);
    }

    @Test
    void noReplacementTriesADeadZoneHoweverLongTheHealthCheckWaits() {
        prod.world.healthCheck = true;
        prod.world.healthCheckTimeout = Duration.ofHours(2);

        assertThat(prod.zone("b", DOWN).run(130).world.spread(machine -> true)).isIn("5/0/4", "4/0/5");
    }

    @Test
    void aZoneWithNoMachineLeftStaysOutUntilAPersonEndsThat() {
        prod.world.healthCheck = true;
        prod.zone("b", DOWN).run(10);
        prod.world.machines().stream()
                .filter(machine -> machine.zone().equals("b"))
                .forEach(prod.world.server::remove);

        assertThat(prod.run(300).scale(12).run(5).ready()).isEqualTo("6/0/6");
        assertThat(prod.said).anyMatch(said -> said.contains("zonewarden outages end prod b"));

        assertThat(prod.zone("b", OK).end(only()).run(1).scale(14).run(5).ready())
                .isEqualTo("6/2/6");
        assertThat(steps()).endsWith("Ended", "Over");
    }

    @Test
    void aPersonsWordOutweighsNodesThatWereDeadAlready() {
        prod.zone("b", DOWN).run(5).end(only()).run(30);

        assertThat(only().isOpen()).isFalse();
        assertThat(PlacementConstraints.of(prod.state()).out()).isEmpty();
    }

    @Test
    void underReplaceASpareWorkerFindsOutAndThePoolGetsItsSpreadBack() {
        prod.world.healthCheck = true;
        prod.policy(REPLACE).zone("b", GONE).run(10);
        prod.afterClusterApi = () -> assertThat(prod.world.ready()).isGreaterThanOrEqualTo(9);
        int created = prod.world.created;

        prod.run(240);
        assertThat(only().isOut()).isTrue();
        assertThat(prod.world.created - created).as("tries, ever further apart").isBetween(3, 7);

        assertThat(prod.zone("b", OK).run(90).settle().ready()).isEqualTo("3/3/3");
        assertThat(only().isOpen()).isFalse();
        assertThat(prod.state().context().recorded(LostSpread.RECORDS)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{outage: {action: Hold}}", REPLACE})
    void theOnlyNodeOfASoundZoneIsNoOutageAndThePoolEndsAsItWas(String policy) {
        Simulation small = hosted().policy(policy);
        small.workersIn("b").get(0).terminated = true;

        assertThat(small.run(20).settle().ready()).isEqualTo("1/1/1");
        assertThat(small.outages()).isEmpty();
        assertThat(small.said).noneMatch(said -> said.startsWith("DomainOut") || said.startsWith("MachinesHeld"));
    }

    @Test
    void underReplaceASmallPoolGetsItsWorkerBackElsewhereAfterAfter() {
        Simulation small = hosted().policy(REPLACE).zone("b", DARK);

        assertThat(small.run(3).detached()).isEqualTo("0/1/0");
        assertThat(small.run(2).ready()).isIn("2/0/1", "1/0/2");
    }

    @Test
    void aZoneThatFlapsHasOneOutageOfBoundedSize() {
        prod.policy("{outage: {action: Replace, keepFor: 1000h}}")
                .zone("b", DOWN)
                .run(5);
        prod.workersIn("b").get(0).terminated = true;
        for (int flap = 0; flap < 20; flap++) {
            prod.zone("b", OK).run(5).zone("b", DOWN).run(5);
        }

        assertThat(steps())
                .hasSize(OutageStatus.MAX_STEPS)
                .startsWith("Detected")
                .contains("OutAgain");
    }

    @Test
    void itIsKeptForThirtyDaysAndAQuietClusterIsWrittenNothing() {
        prod.zone("b", DOWN).run(5).zone("b", OK).run(5);
        prod.world.clock.advance(Duration.ofDays(29));
        List<String> written = new ArrayList<>();
        prod.world.server.admission.add(write -> written.add(write.plural()));

        prod.restart();
        prod.run(5);
        assertThat(written).isEmpty();

        prod.world.clock.advance(Duration.ofDays(1));
        prod.restart();
        assertThat(prod.run(1).outages()).isEmpty();
    }

    @Test
    void aForgedOutageDeletesAndMovesNothing() {
        Simulation uneven =
                new Simulation(1, List.of("a", "b", "c"), Map.of()).policy("{domains: [{name: b, cordoned: true}]}");
        uneven.world.addPool("md", 6);
        uneven.settle()
                .policy("{outage: {action: Replace, keepFor: 1m}}")
                .world
                .server
                .add(yaml("""
                apiVersion: zonewarden.io/v1alpha1
                kind: Outage
                metadata: {namespace: default, name: forged, labels: {cluster.x-k8s.io/cluster-name: prod}}
                spec: {clusterName: prod, domain: a, since: "2020-01-01T00:00:00Z"}
                status:
                  phase: Out
                  terms: {action: Replace, after: 0s, keepFor: 0s}
                  originals: [{name: %s, pool: MachineDeployment/md, state: Deleted, left: "2020-01-01T00:00:00Z"}]
                """, uneven.names().get(0)));

        assertThat(uneven.run(60).writes).isEmpty();
    }

    /** Three workers, and a control plane that has no Machines. */
    private static Simulation hosted() {
        Simulation small = new Simulation(1, 3);
        small.world.healthCheck = true;
        small.world.machines().stream()
                .filter(machine -> machine.view().controlPlane())
                .forEach(small.world.server::remove);
        return small.run(1);
    }

    private Outage only() {
        assertThat(prod.outages()).hasSize(1);
        return prod.outages().get(0);
    }

    private List<String> steps() {
        return only().status().timeline().stream().map(OutageStatus.Step::step).toList();
    }
}
