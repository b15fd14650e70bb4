package io.zonewarden.resilience.outage;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.testing.Apps;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShiftTest {
    private static final String SHIFT = "{domains: [{name: b, shift: true, reason: packet loss}]}";

    private final Simulation sim = new Simulation(1, 6);
    private final SimulatedWorkloads apps = sim.runApps(
            Apps.hardSpread(Apps.deployment("strict", 6)), Apps.statefulSet("db", 3), Apps.deployment("web", 9));
    private final List<String> originals = sim.names();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSickZoneIsLeftWhateverTheActionAndAllIsPutBack(boolean gray) {
        if (gray) {
            apps.gray.add("b");
        }
        sim.policy(SHIFT).tick();
        assertThat(sim.detached()).isEqualTo("0/2/0");
        assertThat(apps.nodes())
                .filteredOn(node -> node.changes().excluded() && node.unschedulable())
                .hasSize(2);

        sim.run(Duration.ofHours(5));
        assertThat(Stream.of("web", "strict", "db").map(apps::serving)).containsExactly(9, 6, 3);
        assertThat(apps.podsIn("b")).isZero();
        assertThat(sim.detached()).as("past keepFor").isEqualTo("0/2/0");
        assertThat(sim.metrics().find("zonewarden.domain.out").gauges())
                .as("no alarm")
                .isEmpty();
        assertThat(sim.said).noneMatch(text -> text.startsWith("DomainOut") || text.startsWith("NodesFenced"));

        apps.gray.clear();
        sim.policy("{}").settle();
        assertThat(sim.names()).isEqualTo(originals);
        assertThat(sim.outages()).singleElement().satisfies(outage -> {
            assertThat(outage.cause()).isEqualTo(Outage.Cause.SHIFT);
            assertThat(outage.status().timeline())
                    .map(OutageStatus.Step::step)
                    .containsSubsequence(
                            "Shifted", "MachinesDetached", "WorkloadsWhole", "ShiftEnded", "MachinesReturned", "Over");
        });
    }

    @Test
    void itEndsAtItsTimeWithNobodyWatching() {
        sim.policy("{domains: [{name: b, shift: true, until: '"
                        + sim.world.clock.instant().plusSeconds(600) + "'}]}")
                .run(9);
        assertThat(sim.detached()).isEqualTo("0/2/0");

        sim.run(2).settle();

        assertThat(sim.names()).isEqualTo(originals);
    }

    @Test
    void aRealOutageElsewhereEndsItUntilItIsAskedForAgain() {
        sim.policy(SHIFT).run(5).zone("c", DARK).run(5);
        assertThat(sim.state().context().shifted()).isEmpty();
        assertThat(apps.nodes()).noneMatch(node -> node.changes().excluded());

        sim.zone("c", OK).settle().run(10);
        assertThat(sim.detached()).isEqualTo("0/0/0");

        sim.policy("{}").run(1).policy(SHIFT).run(1);
        assertThat(sim.detached()).isEqualTo("0/2/0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{domains: [{name: a, cordoned: true}, {name: b, shift: true}, {name: c, cordoned: true}]}",
                "{mode: Audit, domains: [{name: b, shift: true}]}"
            })
    void itIsRefusedAndSaysWhy(String policy) {
        sim.policy(policy).run(5);

        assertThat(sim.outages()).isEmpty();
        assertThat(apps.isClean()).isTrue();
        assertThat(sim.said)
                .anyMatch(text -> text.startsWith("ShiftRefused: b is to be shifted by PlacementPolicy default/prod"));
    }

    @Test
    void notEveryDomainIsShifted() {
        sim.policy("{domains: [{name: a, shift: true}, {name: b, shift: true}, {name: c, shift: true}]}")
                .run(5);

        assertThat(sim.state().context().shifted()).containsExactly("a", "b");
    }

    @Test
    void aZoneThatDiesInItsShiftStaysOutAfterIt() {
        sim.policy(SHIFT).run(5).zone("b", DARK).run(2).policy("{}").run(10);

        assertThat(sim.outages()).singleElement().matches(Outage::isOut);
        assertThat(sim.detached()).isEqualTo("0/2/0");
        assertThat(sim.zone("b", OK).settle().names()).isEqualTo(originals);
    }
}
