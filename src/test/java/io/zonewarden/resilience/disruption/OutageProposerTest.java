package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutageProposerTest {
    @ParameterizedTest
    @CsvSource({"140, 0", "160, 3"})
    void workersToReplaceAreHeldOnlyOnceTheirBackOffIsOverdue(int secondsOut, int held) {
        SimulatedCluster world = new Simulation(1, 9)
                .policy("{outage: {action: Replace, after: 2m}}")
                .zone("b", SimulatedCluster.Zone.DARK)
                .world;
        world.tick();
        world.clock.advance(Duration.ofSeconds(secondsOut));

        Proposal proposal = new OutageProposer(Settings.of(new Environment(Map.of())))
                .propose(world.snapshot(), (machine, set) -> Optional.empty());

        assertThat(proposal.commands().stream().flatMap(command -> command.actions().stream()))
                .filteredOn(action -> !action.machine().controlPlane())
                .hasSize(held)
                .allMatch(Action.Annotate.class::isInstance);
    }
}
