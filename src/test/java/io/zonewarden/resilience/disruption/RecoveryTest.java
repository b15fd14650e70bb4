package io.zonewarden.resilience.disruption;

import static io.zonewarden.simulation.SimulatedCluster.Zone.DARK;
import static io.zonewarden.simulation.SimulatedCluster.Zone.DOWN;
import static io.zonewarden.simulation.SimulatedCluster.Zone.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.SimulatedMachine;
import io.zonewarden.simulation.Simulation;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How the originals come back after an outage, on nine workers at 3/3/3. */
class RecoveryTest {
    private static final String REPLACE = "{outage: {action: Replace}}";

    private final Simulation prod = new Simulation(1, 9);
    private final List<String> originals = prod.names();

    @Test
    void anOriginalThatStaysDeadIsDeleted() {
        prod.policy(REPLACE).zone("b", DARK).run(10);
        SimulatedMachine dead = prod.workersIn("b").get(0);
        dead.terminated = true;

        prod.zone("b", OK).settle();

        assertThat(prod.names())
                .doesNotContain(dead.name())
                .containsAll(originals.stream()
                        .filter(name -> !name.equals(dead.name()))
                        .toList());
    }

    @Test
    void anOriginalThatRebootsJustAsItsDomainIsBackIsNotGivenUp() {
        prod.policy(REPLACE).zone("b", DARK).run(10);
        SimulatedMachine rebooting = prod.workersIn("b").get(0);
        prod.zone("b", OK).run(2);

        rebooting.terminated = true;
        prod.run(1);
        rebooting.terminated = false;
        prod.settle();

        assertThat(prod.names()).contains(rebooting.name());
    }

    @Test
    void aReadyMemberThatAnotherHasMarkedCountsAmongThoseThatASwapCosts() {
        prod.world.brokenTemplates.add("md");
        prod.policy(REPLACE).zone("b", DARK).run(4);
        SimulatedMachine marked = prod.world.workers().get(0);
        marked.annotate(Names.DELETE_MACHINE, "yes");

        assertThat(prod.zone("b", OK).run(5).ready()).isEqualTo("3/3/3");
    }

    @Test
    void originalsWhoseSetHasBeenRolledPastAreDeleted() {
        prod.policy(REPLACE).zone("b", DARK).run(10).rollOut();
        prod.run(60);
        assertThat(prod.world.sets()).as("the rollout has ended").hasSize(1);

        prod.zone("b", OK).settle();

        assertThat(prod.names()).doesNotContainAnyElementsOf(originals);
    }

    @Test
    void aSwapDoesNotTakeTheMachinesOfAZoneThatHasJustGoneDown() {
        prod.policy("{outage: {action: Replace, maxDetached: 100%}}")
                .zone("b", DARK)
                .run(10)
                .zone("b", OK)
                .run(1)
                .zone("c", DOWN)
                .run(10);

        prod.zone("c", OK).settle();

        assertThat(prod.names()).isEqualTo(originals);
    }

    @Test
    void aMachineThatStaysIsNotSwappedAwayThoughItsDomainIsDrained() {
        prod.policy(REPLACE).zone("b", DARK).run(10);
        List<SimulatedMachine> staying = prod.world.workers().stream()
                .filter(worker -> worker.zone().equals("c"))
                .toList();
        staying.forEach(worker -> worker.annotate(Marks.STAY, "true"));

        prod.policy("{outage: {action: Replace}, domains: [{name: c, drain: true}]}")
                .zone("b", OK)
                .settle();

        assertThat(prod.world.workers()).containsAll(staying);
    }

    @Test
    void anOriginalThatItsHealthCheckHadGivenUpOnIsShownToItFirst() {
        prod.world.healthCheck = true;
        prod.world.remediates = false;
        prod.zone("b", DARK).run(10).policy(REPLACE).run(10).world.remediates = true;
        assertThat(prod.workersIn("b"))
                .noneMatch(worker -> worker.json.at("/metadata/labels").has(SimulatedCluster.TOPOLOGY_POOL));

        prod.zone("b", OK).settle();

        assertThat(prod.names()).isEqualTo(originals);
    }
}
