package io.zonewarden.capi;

import io.quarkus.runtime.Startup;
import io.zonewarden.kube.Manager;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class CapiWiring {
    @Startup
    @Produces
    @Singleton
    Fleet fleet(Manager manager) {
        return new Fleet(manager);
    }

    @Produces
    @Singleton
    ProviderKinds providerKinds(Clock clock) {
        return new ProviderKinds(clock);
    }
}
