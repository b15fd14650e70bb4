package io.zonewarden.policy;

import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Webhook;
import io.zonewarden.capi.Fleet;
import io.zonewarden.config.Environment;
import io.zonewarden.kube.Manager;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.concurrent.ExecutorService;

@Singleton
class PolicyWiring {
    @Startup
    @Produces
    @Singleton
    Policies policies(Manager manager) {
        return new Policies(manager);
    }

    @Produces
    @Singleton
    PolicyResolver resolver(Manager manager, Policies policies, Fleet fleet, Environment environment, Clock clock) {
        return new PolicyResolver(manager, policies, fleet.clusters().cache(), Mode.defaultIn(environment), clock);
    }

    @Produces
    @Singleton
    Webhook validatePolicies(PolicyResolver resolver, Fleet fleet, ExecutorService workers, Clock clock) {
        // A FleetPolicy is held against every Cluster, which is too much for the event loop.
        return Webhook.blocking(
                "/validate/policies",
                workers,
                new PolicyWarnings(resolver, fleet.clusters().cache(), clock)::review);
    }
}
