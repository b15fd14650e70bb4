package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExpectationsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "abc");
    private final FakeClock clock = new FakeClock();
    private final Expectations expectations = new Expectations(clock);

    @Test
    void areMetOnceEveryMachineIsDetachedGoneOrRefused() {
        List<Machine> machines = pool.state(NOW).machines();
        machines.forEach(machine -> expectations.detaching(machine));
        assertThat(expectations.metBy(new PoolObjects(Capi.LATEST, "other", "{}", "abc").state(NOW)))
                .isTrue();

        expectations.refused(machines.get(2));
        pool.machines.remove(1);
        PoolObjects.annotate(pool.machines.get(0), Names.SKIP_REMEDIATION, "true");
        assertThat(expectations.metBy(pool.state(NOW)))
                .as("after some other change")
                .isFalse();

        PoolObjects.detach(pool.machines.get(0), "p");
        assertThat(expectations.metBy(pool.state(NOW))).isTrue();
    }

    @Test
    void aWriteThatNeverLandedIsNotAwaitedForEver() {
        expectations.detaching(pool.state(NOW).machines().get(0));

        clock.advance(Duration.ofSeconds(29));
        assertThat(expectations.metBy(pool.state(NOW))).isFalse();
        clock.advance(Duration.ofSeconds(1));
        assertThat(expectations.metBy(pool.state(NOW))).isTrue();
    }
}
