package io.zonewarden.placement.scaledown;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Verdict;
import io.zonewarden.admission.Webhook;
import io.zonewarden.capi.Fleet;
import io.zonewarden.config.RunMode;
import io.zonewarden.kube.Manager;
import io.zonewarden.snapshot.LiveSnapshots;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.concurrent.ExecutorService;

@Singleton
class ScaleDownWiring {
    private static final String PATH = "/validate/machinesets";

    @Startup
    @Produces
    @Singleton
    Webhook validateMachineSets(
            Manager manager,
            Fleet fleet,
            LiveSnapshots live,
            ExecutorService workers,
            MeterRegistry registry,
            Clock clock) {
        if (RunMode.current() == RunMode.DEMO) {
            return Webhook.immediate(PATH, review -> Verdict.allow());
        }

        MarkCounters counters = new MarkCounters(registry);
        fleet.machines().cache().listen(new MissDetector(fleet, manager::reconciling, counters.misses()));
        manager.register(new MarkSweeper(fleet, live, counters, clock));
        return Webhook.blocking(PATH, workers, new ScaleDownReview(live, counters, clock)::review);
    }
}
