package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderLeaseTest {
    private static final Key KEY = new Key("ours", LeaderLease.NAME);
    private final FakeClock clock = new FakeClock();

    @Test
    void aRecentRenewalNeedsNoWait() {
        assertThat(LeaderLease.observe(() -> List.of(lease("pod-1_abc", -2)), clock, () -> {
                    throw new AssertionError("waited");
                }))
                .contains(new LeaderLease.State(true, "pod-1 holds the Lease ours/zonewarden-leader"));
    }

    @ParameterizedTest
    @ValueSource(ints = {-600, 600})
    void aLeaderWhoseClockDiffersIsSeenToRenew(int skew) {
        assertThat(observe(lease("pod", skew), lease("pod", skew + 2)).held()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {-16, 600})
    void aLeaseThatStandsStillHasNoLeader(int age) {
        LeaderLease.State state = observe(lease("pod", age), lease("pod", age));

        assertThat(state.held()).isFalse();
        assertThat(state.detail()).contains("was last renewed at");
    }

    @Test
    void aReleasedLeaseHasNoLeaderUnlessAnotherReplicaTakesIt() {
        LeaderLease released = LeaderLease.of(
                yaml("spec: {holderIdentity: pod, leaseDurationSeconds: 1, renewTime: '%s'}", clock.instant()));

        assertThat(observe(released, released).detail()).contains("was released at");
        assertThat(observe(released, lease("next", 0)).held()).isTrue();
    }

    private LeaderLease.State observe(LeaderLease first, LeaderLease later) {
        AtomicInteger pauses = new AtomicInteger();
        return LeaderLease.observe(() -> List.of(pauses.get() < 4 ? first : later), clock, pauses::incrementAndGet)
                .orElseThrow();
    }

    private LeaderLease lease(String holder, int secondsFromNow) {
        return new LeaderLease(KEY, holder, clock.instant().plusSeconds(secondsFromNow), Duration.ofSeconds(15));
    }
}
