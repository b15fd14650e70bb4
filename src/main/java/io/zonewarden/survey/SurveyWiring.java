package io.zonewarden.survey;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.kube.Manager;
import io.zonewarden.snapshot.CachedSnapshots;
import jakarta.inject.Singleton;
import java.time.Duration;

@Startup
@Singleton
class SurveyWiring {
    SurveyWiring(Manager manager, CachedSnapshots snapshots, MeterRegistry registry) {
        manager.every(Duration.ofSeconds(2), new RiskGauge(snapshots, registry)::refresh);
    }
}
