package io.zonewarden.cli.drill;

import static io.zonewarden.simulation.SimulatedCluster.Zone.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cli.cordon.DrillShift;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.StandInWorkloads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DrillTest {
    private final Simulation sim = new Simulation(1, 6);
    private final SimulatedWorkloads apps =
            sim.runApps(Apps.hardSpread(Apps.deployment("strict", 6)), Apps.deployment("web", 12));
    private final List<String> originals = sim.names();
    private Supplier<Optional<String>> check = Optional::empty;
    private Runnable meanwhile = () -> {};

    @Test
    void aSoundClusterPassesAndIsAsItWas() {
        DrillReport report = drill();

        assertThat(report.reasons()).isEmpty();
        assertThat(report.toJson().path("verdict").asText()).isEqualTo("Passed");
        assertThat(report.timeToRecover()).isPresent();
        assertThat(report.workloads())
                .hasSize(2)
                .allMatch(one -> one.inDomain() > 0 && one.lowest() * 4 >= one.desired() * 3);
        expectAsItWas();
        assertThat(sim.metrics()
                        .get("zonewarden.last.drill.timestamp.seconds")
                        .tag("verdict", "Passed")
                        .gauges())
                .hasSize(1);
        assertThat(new DrillPage(List.of(report)).html())
                .contains("Deployment default/strict", "WorkloadsWhole", "does not test")
                .doesNotContain("<script", "://");
    }

    @Test
    void aWorkloadThatCouldNotLeaveRefusesItAndNothingIsTouched() {
        apps.server.all("pods").stream()
                .filter(pod -> pod.name().startsWith("web"))
                .forEach(pod -> pod.edit("/spec/nodeSelector").put(StandInWorkloads.ZONE, "b"));
        int writes = sim.writes.size();

        DrillReport report = drill();

        assertThat(report.verdict()).isEqualTo(DrillReport.Verdict.REFUSED);
        assertThat(report.reasons()).anyMatch(reason -> reason.startsWith("Deployment default/web could not leave"));
        assertThat(sim.world.server.all("placementpolicies")).isEmpty();
        assertThat(sim.run(1).writes).hasSize(writes);
    }

    @Test
    void itFailsAndUndoesItselfWhenTheOtherZonesAreFull() {
        sim.zone("a", FULL).zone("c", FULL);

        DrillReport report = drill();

        assertThat(report.verdict()).isEqualTo(DrillReport.Verdict.FAILED);
        assertThat(report.reasons()).singleElement().asString().contains("were not whole outside b");
        expectAsItWas();
    }

    @Test
    void itFailsAtOnceWhenAWorkloadStaysShort() {
        meanwhile = () -> apps.gray.add("a");

        DrillReport report = drill();

        assertThat(report.reasons()).first().asString().contains("stayed short for 2m");
    }

    @Test
    void itFailsAtOnceWhenTheCheckDoes() {
        check = () -> sim.outages().isEmpty()
                ? Optional.empty()
                : new UserCheck("test $DRILL_DOMAIN != b", SimulatedCluster.KEY, "b").get();

        assertThat(drill().reasons()).containsExactly("During the drill, --check exited with 1.");
        expectAsItWas();
    }

    @Test
    void itEndsOnTimeWhenItsCommandIsKilled() {
        new DrillShift(sim.live(), SimulatedCluster.KEY, "b")
                .holdUntil(sim.world.clock.instant().plusSeconds(300));
        assertThat(sim.run(2).detached()).isEqualTo("0/2/0");

        sim.run(4);

        expectAsItWas();
        assertThat(sim.outages())
                .singleElement()
                .extracting(Outage::drillVerdict)
                .isEqualTo("Unfinished");
    }

    private void expectAsItWas() {
        assertThat(sim.settle().names()).isEqualTo(originals);
    }

    private DrillReport drill() {
        Runnable pause = () -> {
            meanwhile.run();
            sim.tick();
        };
        return new Drill(
                        sim.live(),
                        SimulatedWorkloads.accessTo(apps.server),
                        SimulatedCluster.KEY,
                        "b",
                        new Drill.Terms(
                                Duration.ofMinutes(10),
                                Duration.ofMinutes(2),
                                Duration.ofMinutes(2),
                                check,
                                pause,
                                line -> {}))
                .run();
    }
}
