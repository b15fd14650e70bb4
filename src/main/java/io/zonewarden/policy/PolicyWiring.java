package io.zonewarden.policy;

import io.quarkus.runtime.Startup;
import io.zonewarden.kube.Manager;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

@Singleton
class PolicyWiring {
    @Startup
    @Produces
    @Singleton
    Policies policies(Manager manager) {
        return new Policies(manager);
    }
}
