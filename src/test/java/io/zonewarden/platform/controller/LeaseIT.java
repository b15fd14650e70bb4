package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Proxy;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LeaseIT {
    @Test
    void aLeaderWhoseClockIsBehindKeepsTheLeaseUntilItStopsRenewing() throws Exception {
        try (ControlPlane plane = ControlPlane.shared();
                Proxy proxy = new Proxy(plane.certificate(), plane.url());
                KubernetesClient direct = client(plane, plane.url());
                KubernetesClient proxied = client(plane, proxy.url())) {
            LeaseLock slowClock = new LeaseLock("default", "zonewarden-leader", "slow");
            slowClock.create(direct, renewedInThePast(Duration.ofSeconds(15)));
            AtomicLong nanos = new AtomicLong();
            Leadership candidate = new Leadership(
                    () -> proxied, () -> "default", Duration.ofMillis(100), nanos::get, () -> {}, () -> {});
            candidate.start();

            eventually(() -> {
                assertThat(slowClock.get(direct).getHolderIdentity()).isEqualTo("slow");
                slowClock.update(direct, renewedInThePast(Duration.ofSeconds(15)));
                assertThat(proxy.count("GET .*/leases/.*")).isGreaterThan(2);
            });
            assertThat(candidate.isLeader()).isFalse();

            slowClock.get(direct);
            slowClock.update(direct, renewedInThePast(Duration.ofSeconds(1)));
            eventually(() -> {
                nanos.addAndGet(Duration.ofSeconds(1).toNanos());
                assertThat(candidate.isLeader()).isTrue();
            });

            // Its requests now hang. It must have stopped acting by the time that another replica may take over.
            // A renewal counts from its start, so one that is under way cannot outlast this.
            proxy.inject(".*/leases/.*", new Proxy.Silence());

            nanos.addAndGet(Duration.ofSeconds(11).toNanos());
            assertThat(candidate.isLeader()).isFalse();
            candidate.stop();
        }
    }

    private static LeaderElectionRecord renewedInThePast(Duration leaseDuration) {
        ZonedDateTime then = ZonedDateTime.now(ZoneOffset.UTC).minusSeconds(20);
        return new LeaderElectionRecord("slow", leaseDuration, then, then, 0);
    }

    private static KubernetesClient client(ControlPlane plane, String url) {
        Config config = Config.fromKubeconfig(
                plane.kubeconfig(url, plane.adminToken(), "default").toFile());
        return new KubernetesClientBuilder().withConfig(config).build();
    }
}
