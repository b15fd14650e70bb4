package io.zonewarden.resilience.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

@Singleton
public class HealthWiring {
    private Optional<WorkloadNodePoller> poller = Optional.empty();

    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            LiveClusters live,
            EventRecorder events,
            Environment environment,
            MeterRegistry registry) {
        HealthMetrics metrics = new HealthMetrics(registry);
        List<Reconciler> reconcilers = new ArrayList<>();
        NodeObservations observations = cluster -> Optional.of(new NodeObservation.FromMachines());
        PollSettings polls = PollSettings.of(environment);
        if (polls.enabled()) {
            poller = Optional.of(poll(
                    manager,
                    clusters.clusterApi(),
                    polls,
                    metrics,
                    live.clock(),
                    cluster -> reconcilers.forEach(reconciler -> manager.enqueue(reconciler, cluster))));
            observations = poller.get();
            reconcilers.add(new ObservedZoneReconciler(clusters, live.api(), observations));
        }
        LaunchTracker launches =
                new LaunchTracker(clusters.clusterApi(), clusters.settings().provisionTimeout(), live.clock());
        clusters.clusterApi().machines().listen(launches);
        reconcilers.add(new OutageReconciler(clusters, live, observations, events, metrics));
        reconcilers.add(new BackOffReconciler(clusters, live, observations, launches, events, metrics));
        reconcilers.add(new ConditionReconciler(clusters, live, observations, events, metrics));
        reconcilers.forEach(manager::register);
    }

    void stop(@Observes ShutdownEvent event) {
        poller.ifPresent(WorkloadNodePoller::close);
    }

    private static WorkloadNodePoller poll(
            Manager manager,
            ClusterApiCache clusterApi,
            PollSettings settings,
            HealthMetrics metrics,
            Clock clock,
            Consumer<Key> onChange) {
        WorkloadReader reader = new WorkloadReader(manager.api(), settings.timeout());
        Function<Key, NodeObservation> look = cluster -> {
            List<String> domains =
                    clusterApi.clusters().get(cluster).map(Cluster::domainNames).orElse(List.of());
            NodeObservation observation = reader.look(cluster, domains, clusterApi.machinesOf(cluster));
            metrics.polled(observation);
            return observation;
        };
        WorkloadNodePoller poller = new WorkloadNodePoller(look, onChange, settings, clock);
        clusterApi.machines().listenBy(Machine::cluster, poller::pollSoon);
        manager.every(
                Duration.ofSeconds(1),
                () -> poller.pollDue(clusterApi.clusters().values().stream()
                        .filter(cluster -> cluster.active() && manager.reconciling())
                        .toList()));
        return poller;
    }
}
