package io.zonewarden.webhook.machines;

import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.placement.PlacementCounters;
import io.zonewarden.placement.PlacementReader;
import io.zonewarden.placement.Placer;
import io.zonewarden.webhook.Webhook;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.concurrent.ExecutorService;

@Singleton
class MachineWebhooksWiring {
    @Produces
    @Singleton
    Webhook mutateMachines(Placer placer, PlacementCounters counters) {
        return new Webhook("/mutate/machines", new MachineMutation(placer, counters)::review);
    }

    @Produces
    @Singleton
    Webhook validateMachines(PlacementReader reader, CachedClusters cached, ExecutorService workers) {
        return new Webhook(
                "/validate/machines",
                new MachineValidation(reader, cached.settings().defaultMode(), workers)::review);
    }
}
