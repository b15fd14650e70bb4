package io.zonewarden.webhook.policies;

import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.webhook.Webhook;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.concurrent.ExecutorService;

@Singleton
class PolicyWebhookWiring {
    @Produces
    @Singleton
    Webhook validatePolicies(CachedClusters cached, ExecutorService workers, Clock clock) {
        // A FleetPolicy is held against every Cluster, which is too much for the event loop.
        return Webhook.blocking(
                "/validate/policies",
                workers,
                new PolicyWarnings(cached.policies(), cached.clusterApi().clusters(), clock)::review);
    }
}
