package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.TenantVisits;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;

@Singleton
public class WorkloadsWiring {
    @Produces
    @Singleton
    WorkloadAccess access(Manager manager, Environment environment) {
        return new KubeconfigSecrets(manager.api(), environment);
    }

    @Produces
    @Singleton
    TenantVisits visits(Manager manager, Clock clock) {
        TenantVisits visits = new TenantVisits(clock);
        manager.every(Duration.ofMillis(200), visits::startDue);
        return visits;
    }

    void stop(@Disposes TenantVisits visits) {
        visits.close();
    }

    @Produces
    @Singleton
    PodFindings findings() {
        return new PodFindings();
    }
}
