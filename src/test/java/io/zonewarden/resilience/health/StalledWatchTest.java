package io.zonewarden.resilience.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.simulation.Simulation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pool grows, and shrinks again before its new Machines have Nodes. */
class StalledWatchTest {
    private final Simulation prod = new Simulation(1, 3);

    @BeforeEach
    void growByOneThatIsSlowToBoot() {
        prod.world.brokenTemplates.add("md");
        prod.scale(4).run(2);
    }

    @Test
    void aScaleDownIsNoFailedLaunchThoughTheWatchOfMachineSetsStalls() {
        prod.stalled.add("machinesets");
        prod.scale(3);
        prod.world.catchUp(prod.pool());
        prod.reconcile();
        prod.run(5).stalled.clear();
        prod.run(1).scale(4).run(2);

        assertThat(prod.said).noneMatch(said -> said.startsWith("DomainBackOff"));
    }

    @Test
    void theSameDeletionWithoutAScaleDownIsOne() {
        prod.world.server.beginDeletion(prod.world.workers().get(3));

        assertThat(prod.run(1).said)
                .anyMatch(said -> said.startsWith("DomainBackOff") && said.contains("deleted before it had a Node"));
    }
}
