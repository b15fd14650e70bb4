package io.zonewarden.resilience.survey;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.platform.controller.Manager;
import jakarta.inject.Singleton;
import java.time.Duration;

@Startup
@Singleton
class SurveyWiring {
    SurveyWiring(Manager manager, CachedClusters clusters, MeterRegistry registry) {
        manager.every(Duration.ofSeconds(2), new RiskGauge(clusters, registry)::refresh);
    }
}
