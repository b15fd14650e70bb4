package io.zonewarden.placement.scaledown;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Verdict;
import io.zonewarden.admission.Webhook;
import io.zonewarden.capi.Fleet;
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.kube.Manager;
import io.zonewarden.policy.Mode;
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
            Environment environment,
            ExecutorService workers,
            MeterRegistry registry,
            Clock clock) {
        if (RunMode.current() == RunMode.DEMO) {
            return Webhook.immediate(PATH, review -> Verdict.allow());
        }
        Mode mode = Mode.defaultIn(environment);
        MarkCounters counters = new MarkCounters(registry);
        MarkSweeper sweeper = new MarkSweeper(fleet, manager.api(), mode, counters, clock);
        manager.register(sweeper);
        fleet.machines().cache().listen((key, before, after) -> {
            if (after != null && MarkSweeper.carriesOurMark(after)) {
                manager.enqueue(sweeper, after.cluster());
            }
        });
        return Webhook.blocking(PATH, workers, new ScaleDownReview(manager.api(), mode, counters, clock)::review);
    }
}
