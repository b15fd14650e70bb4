package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.TenantVisits;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkloadNodePollerTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Fixtures.NOW);
    private final Semaphore hang = new Semaphore(0);
    private final AtomicInteger answered = new AtomicInteger();
    private final AtomicInteger changes = new AtomicInteger();
    private final TenantVisits visits = new TenantVisits(now::get);
    private final WorkloadNodePoller poller = new WorkloadNodePoller(
            this::look, key -> changes.incrementAndGet(), PollSettings.of(new Environment(Map.of())), visits, now::get);

    @AfterEach
    void release() {
        hang.release(1_000);
        visits.close();
    }

    @Test
    void twentyThatHangDelayNoneOfTheOthers() {
        List<Cluster> clusters = clusters(20, 200);

        poller.pollDue(clusters);

        eventually(() -> assertThat(changes).hasValue(180));
        eventually(() -> assertThat(hang.getQueueLength()).isEqualTo(20));
        assertThat(poller.latest(clusters.get(0))).isEmpty();
        assertThat(poller.latest(clusters.get(199))).isPresent();

        now.set(Fixtures.at(1));
        poller.pollDue(clusters);

        eventually(() -> assertThat(answered).hasValue(360));
        assertThat(hang.getQueueLength()).as("one look at a time for each").isEqualTo(20);
        assertThat(changes).as("the same observation is no change").hasValue(180);
    }

    @Test
    void forgetsAClusterThatIsNoLongerChecked() {
        List<Cluster> clusters = clusters(0, 1);
        poller.pollDue(clusters);
        eventually(() -> assertThat(poller.latest(clusters.get(0))).isPresent());

        poller.pollDue(List.of());

        assertThat(poller.latest(clusters.get(0))).isEmpty();
    }

    private NodeObservation look(Key cluster) {
        if (cluster.namespace().equals("dead")) {
            hang.acquireUninterruptibly();
            return new NodeObservation.Failed(HealthReason.UNREACHABLE, "No answer.");
        }
        answered.incrementAndGet();
        return new NodeObservation.Listed(Map.of(), Map.of());
    }

    private static List<Cluster> clusters(int dead, int all) {
        return IntStream.range(0, all)
                .mapToObj(i -> Cluster.of(Capi.LATEST.cluster(new Key(i < dead ? "dead" : "alive", "c" + i))))
                .toList();
    }
}
