package io.zonewarden.cluster.state;

import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class ClusterWiring {
    @Produces
    @Singleton
    ClusterApiCache clusterApi(Manager manager) {
        return new ClusterApiCache(manager);
    }

    @Produces
    @Singleton
    ProviderKinds providerKinds(Clock clock) {
        return new ProviderKinds(clock);
    }

    @Produces
    @Singleton
    PolicyResolver policies(Manager manager, ClusterApiCache clusterApi, Environment environment, Clock clock) {
        return new PolicyResolver(manager, clusterApi.clusters().cache(), Mode.defaultIn(environment), clock);
    }

    @Startup
    @Produces
    @Singleton
    CachedClusters cached(Manager manager, ClusterApiCache clusterApi, PolicyResolver policies, Clock clock) {
        return new CachedClusters(manager, clusterApi, policies, clock);
    }

    @Produces
    @Singleton
    LiveClusters live(Manager manager, PolicyResolver policies, Clock clock) {
        return new LiveClusters(manager.api(), manager.namespace(), policies.defaultMode(), clock);
    }

    void sweep(@Observes StartupEvent event, Manager manager, CachedClusters cached, LiveClusters live) {
        manager.register(new RecordSweeper(cached, live));
    }
}
