package io.zonewarden.resilience.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

@Singleton
class HealthWiring {
    private final Manager manager;
    private final CachedClusters clusters;
    private final Settings settings;
    private final HealthMetrics metrics;
    private final List<Reconciler> reconcilers;
    private final Optional<WorkloadNodePoller> poller;

    HealthWiring(
            Manager manager,
            CachedClusters clusters,
            EventRecorder events,
            Clock clock,
            Environment environment,
            MeterRegistry registry) {
        this.manager = manager;
        this.clusters = clusters;
        this.settings = Settings.of(environment);
        this.metrics = new HealthMetrics(registry);
        this.poller = settings.readWorkloadClusters() ? Optional.of(poller(clock)) : Optional.empty();
        HealthContext context = new HealthContext(
                manager.api(),
                clusters,
                cluster -> poller.isPresent()
                        ? poller.get().latest(cluster)
                        : Optional.of(new NodeObservation.FromMachines()),
                events,
                metrics,
                settings);
        LaunchTracker launches = new LaunchTracker(clusters.clusterApi(), settings.provisionTimeout(), clock);
        clusters.clusterApi().machines().cache().listen(launches);
        manager.every(Duration.ofSeconds(10), launches::forgetOld);
        this.reconcilers = List.of(
                new BackOffReconciler(context, launches, manager.namespace()),
                new ConditionReconciler(context),
                new ObservedZoneReconciler(context));
    }

    void start(@Observes StartupEvent event) {
        reconcilers.forEach(manager::register);
    }

    void stop(@Observes ShutdownEvent event) {
        poller.ifPresent(WorkloadNodePoller::close);
    }

    private WorkloadNodePoller poller(Clock clock) {
        ClusterApiCache clusterApi = clusters.clusterApi();
        WorkloadReader reader = new WorkloadReader(manager.api(), settings.workloadTimeout());
        Function<Key, NodeObservation> look = cluster -> {
            List<String> domains = clusterApi
                    .clusters()
                    .cache()
                    .get(cluster)
                    .map(Cluster::domainNames)
                    .orElse(List.of());
            NodeObservation observation = reader.look(cluster, domains, clusterApi.machinesOf(cluster));
            metrics.polled(observation);
            return observation;
        };
        WorkloadNodePoller created = new WorkloadNodePoller(look, this::enqueue, settings, clock);
        clusterApi.machines().cache().listenBy(Machine::cluster, created::pollSoon);
        manager.every(
                Duration.ofSeconds(1),
                () -> created.pollDue(
                        !manager.reconciling()
                                ? List.of()
                                : clusterApi.clusters().cache().values().stream()
                                        .filter(HealthContext::isChecked)
                                        .toList()));
        return created;
    }

    private void enqueue(Key cluster) {
        reconcilers.forEach(reconciler -> manager.enqueueGathered(reconciler, cluster));
    }
}
