package io.zonewarden.cluster.state;

import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
public class ClusterWiring {
    @Startup
    @Produces
    @Singleton
    CachedClusters cached(Manager manager, Environment environment, Clock clock) {
        return new CachedClusters(manager, Settings.of(environment), clock);
    }

    @Produces
    @Singleton
    LiveClusters live(Manager manager, CachedClusters cached, Clock clock) {
        return new LiveClusters(manager.api(), manager.namespace(), cached.settings(), clock);
    }

    @Produces
    @Singleton
    ProviderKinds providerKinds(Clock clock) {
        return new ProviderKinds(clock);
    }

    public void start(@Observes StartupEvent event, Manager manager, CachedClusters cached, LiveClusters live) {
        manager.register(new RecordSweeper(cached, live));
        manager.register(new SettingsPublisher(manager.api(), manager.namespace(), cached.settings()));
    }
}
