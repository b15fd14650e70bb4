package io.zonewarden.policy;

import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Fleet;
import io.zonewarden.kube.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class PolicyWiring {
    @Startup
    @Produces
    @Singleton
    Policies policies(Manager manager) {
        return new Policies(manager);
    }

    void reconcile(@Observes StartupEvent event, Manager manager, Fleet fleet, Clock clock) {
        PolicyReconciler.register(manager, fleet.clusters(), clock);
    }
}
