package io.zonewarden.snapshot;

import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Fleet;
import io.zonewarden.kube.Manager;
import io.zonewarden.policy.PolicyResolver;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class SnapshotWiring {
    @Startup
    @Produces
    @Singleton
    CachedSnapshots cached(Manager manager, Fleet fleet, PolicyResolver policies, Clock clock) {
        return new CachedSnapshots(manager, fleet, policies, clock);
    }

    @Produces
    @Singleton
    LiveSnapshots live(Manager manager, PolicyResolver policies, Clock clock) {
        return new LiveSnapshots(manager.api(), manager.namespace(), policies.defaultMode(), clock);
    }

    void sweep(@Observes StartupEvent event, Manager manager, CachedSnapshots cached, LiveSnapshots live) {
        manager.register(new RecordSweeper(cached, live));
    }

    @Produces
    @Singleton
    Turns turns() {
        return new Turns();
    }
}
