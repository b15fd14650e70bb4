package io.zonewarden.resilience.scaledown;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.RunMode;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.Webhook;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.concurrent.Executor;

@Singleton
public class ScaleDownWiring {
    private static final String PATH = "/validate/machinesets";

    @Startup
    @Produces
    @Singleton
    public Webhook validateMachineSets(
            Manager manager,
            CachedClusters cached,
            LiveClusters live,
            Executor workers,
            MeterRegistry registry,
            Clock clock) {
        if (RunMode.current() == RunMode.DEMO) {
            return Webhook.immediate(PATH, review -> Verdict.allow());
        }

        ClusterApiCache clusterApi = cached.clusterApi();
        MarkCounters counters = new MarkCounters(registry);
        clusterApi.machines().listen(new MissDetector(clusterApi, manager::reconciling, counters.misses()));
        manager.register(new MarkSweeper(cached, live, counters, clock));
        return Webhook.blocking(PATH, workers, new ScaleDownReview(cached, live, counters, clock)::review);
    }
}
