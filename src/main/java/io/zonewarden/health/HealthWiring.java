package io.zonewarden.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.snapshot.CachedSnapshots;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

@Singleton
class HealthWiring {
    private final Manager manager;
    private final CachedSnapshots snapshots;
    private final HealthSettings settings;
    private final HealthMetrics metrics;
    private final List<Reconciler> reconcilers;
    private final Optional<WorkloadNodePoller> poller;

    HealthWiring(
            Manager manager,
            CachedSnapshots snapshots,
            Events events,
            Clock clock,
            Environment environment,
            MeterRegistry registry) {
        this.manager = manager;
        this.snapshots = snapshots;
        this.settings = HealthSettings.of(environment);
        this.metrics = new HealthMetrics(registry);
        this.poller = settings.readWorkloadClusters() ? Optional.of(poller(clock)) : Optional.empty();
        HealthContext context = new HealthContext(
                manager.api(),
                snapshots,
                cluster -> poller.isPresent()
                        ? poller.get().latest(cluster)
                        : Optional.of(new NodeObservation.FromMachines()),
                events,
                metrics,
                settings);
        LaunchTracker launches = new LaunchTracker(snapshots.fleet(), settings.provisionTimeout(), clock);
        snapshots.fleet().machines().cache().listen(launches);
        manager.every(Duration.ofSeconds(10), launches::forgetOld);
        this.reconcilers = List.of(
                new BackOffReconciler(context, launches, manager.namespace()),
                new ConditionReconciler(context),
                new ObservedZoneReconciler(context));
    }

    @Produces
    @Singleton
    BackOffs backOffs() {
        return new BackOffs(snapshots);
    }

    void start(@Observes StartupEvent event) {
        reconcilers.forEach(manager::register);
    }

    void stop(@Observes ShutdownEvent event) {
        poller.ifPresent(WorkloadNodePoller::close);
    }

    private WorkloadNodePoller poller(Clock clock) {
        Fleet fleet = snapshots.fleet();
        WorkloadReader reader = new WorkloadReader(manager.api(), settings.workloadTimeout());
        Function<Key, NodeObservation> look = cluster -> {
            List<String> domains = fleet.clusters()
                    .cache()
                    .get(cluster)
                    .map(Cluster::domainNames)
                    .orElse(List.of());
            NodeObservation observation = reader.look(cluster, domains, fleet.machinesOf(cluster));
            metrics.polled(observation);
            return observation;
        };
        WorkloadNodePoller created = new WorkloadNodePoller(look, this::enqueue, settings, clock);
        fleet.machines().cache().listenBy(Machine::cluster, created::pollSoon);
        manager.every(
                Duration.ofSeconds(1),
                () -> created.pollDue(
                        !manager.reconciling()
                                ? List.of()
                                : fleet.clusters().cache().values().stream()
                                        .filter(HealthContext::isChecked)
                                        .toList()));
        return created;
    }

    private void enqueue(Key cluster) {
        reconcilers.forEach(reconciler -> manager.enqueueGathered(reconciler, cluster));
    }
}
