package io.zonewarden.resilience.health;

import static io.zonewarden.resilience.health.Fixtures.DEFAULTS;
import static io.zonewarden.resilience.health.Fixtures.at;
import static io.zonewarden.resilience.health.Fixtures.down;
import static io.zonewarden.resilience.health.Fixtures.member;
import static io.zonewarden.resilience.health.Fixtures.ready;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus.State;
import io.zonewarden.cluster.state.DomainHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DomainHealthTest {
    private static final Machine WITNESS = ready("a1");

    @Test
    void mostNodesMustBeDownBeyondTheGrace() {
        assertThat(out(5, down("b1", 0), ready("b2"))).isEmpty();
        assertThat(out(5, down("b1", 0), down("b2", 5), ready("b3"))).isEmpty();
        assertThat(out(6, down("b1", 0), down("b2", 5), ready("b3"))).containsExactly(Map.entry("b", at(5)));
    }

    @Test
    void oneNodeIsNotAZoneThoughNewMachinesKeepAway() {
        assertThat(out(60, down("b1", 0))).isEmpty();
        assertThat(health(60, down("b1", 0)).unfit()).containsOnlyKeys("b");
    }

    @Test
    void deletedNodesCountAtOnce() {
        assertThat(out(0, member("b1", -60, State.MISSING, 0), member("b2", -60, State.MISSING, 0)))
                .containsOnlyKeys("b");
    }

    @Test
    void cordonsAndNodesOutOfSightAreNoOutage() {
        assertThat(out(
                        0,
                        member("b1", -60, State.CORDONED, -50),
                        member("b2", -60, State.CORDONED, -50),
                        member("c1", -60, State.UNSEEN, -50),
                        member("c2", -60, State.UNSEEN, -50)))
                .isEmpty();
    }

    @Test
    void oneMachineOutOfSightHidesNoOutage() {
        assertThat(out(5, down("b1", 0), down("b2", 0), member("c1", -60, State.UNSEEN, -50)))
                .containsOnlyKeys("b");
    }

    @Test
    void aMachineThatWorksOutweighsNodesThatDiedBeforeIt() {
        Machine[] machines = {down("b1", -1), down("b2", -1), member("b3", 5, State.READY, 8)};

        assertThat(out(9, machines)).isEmpty();
        assertThat(health(9, machines).backSince("b", at(-1), Duration.ofMinutes(1)))
                .isTrue();
    }

    @Test
    void deletingTheDeadNodesIsNoRecovery() {
        assertThat(health(6, ready("b3")).backSince("b", at(-1), Duration.ZERO)).isFalse();
    }

    private static Map<String, Instant> out(long minute, Machine... machines) {
        return health(minute, machines).out(DEFAULTS.notReadyGrace());
    }

    private static DomainHealth health(long minute, Machine... machines) {
        return new DomainHealth(
                Stream.concat(Stream.of(WITNESS), Stream.of(machines)).toList(),
                List.of(),
                Map.of(),
                false,
                at(minute));
    }
}
