package io.zonewarden.resilience.scaledown;

import static io.zonewarden.testing.PoolObjects.annotate;
import static io.zonewarden.testing.PoolObjects.markDeleting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MissDetectorTest {
    private final Caches caches = new Caches(new FakeClock());
    private final ClusterApiCache clusterApi = caches.clusters.clusterApi();
    private final Counter misses = new MarkCounters(new SimpleMeterRegistry()).misses();
    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "abcc");
    private final ObjectNode inB = pool.machines.get(1);
    private final ObjectNode marked = annotate(pool.machines.get(2), Names.DELETE_MACHINE, Marks.stamp(Instant.EPOCH));
    private boolean leading = true;

    @BeforeEach
    void listen() {
        clusterApi.machines().listen(new MissDetector(clusterApi, () -> leading, misses));
        pool.all().forEach(caches::put);
    }

    @Test
    void aMachineThatGoesWhileAMarkStandsIsCountedOnce() {
        delete(inB);

        assertThat(misses.count()).isEqualTo(1);
    }

    @Test
    void oneThatGoesAfterTheMarkedOneIsNoMiss() {
        delete(marked);
        delete(inB);

        assertThat(misses.count()).isZero();
    }

    @Test
    void norIsOneThatIsRemediatedOrMarkedByAnotherOrOfAnotherSet() {
        PoolObjects.fail(inB, "HealthCheckSucceeded");
        delete(inB);
        delete(annotate(pool.machines.get(0), Names.DELETE_MACHINE, "autoscaler"));
        delete(Capi.LATEST.ownedBy("MachineSet", "other", "other", Capi.LATEST.worker(pool.key, "m", "other")));

        assertThat(misses.count()).isZero();
    }

    @Test
    void onlyTheLeaderCounts() {
        leading = false;

        delete(inB);

        assertThat(misses.count()).isZero();
    }

    private void delete(ObjectNode machine) {
        caches.put(machine);
        markDeleting(machine);
        caches.put(machine);
        clusterApi.machines().remove(Key.of(machine));
    }
}
