package io.zonewarden.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Resource;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

@Singleton
class HealthWiring {
    private static final Duration TICK = Duration.ofSeconds(1);

    private final Manager manager;
    private final Fleet fleet;
    private final Clock clock;
    private final HealthSettings settings;
    private final HealthMetrics metrics;
    private final List<Reconciler> reconcilers = new CopyOnWriteArrayList<>();

    HealthWiring(Manager manager, Fleet fleet, Clock clock, Environment environment, MeterRegistry registry) {
        this.manager = manager;
        this.fleet = fleet;
        this.clock = clock;
        this.settings = HealthSettings.of(environment);
        this.metrics = new HealthMetrics(registry);
    }

    @Startup
    @Produces
    @Singleton
    BackOffs backOffs() {
        Cache<ClusterRecord<List<Episode>>> records = new Cache<>(BackOffFormat.RECORDS::read);
        manager.inform(List.of(Resource.CONFIG_MAPS), BackOffFormat.RECORDS.allIn(manager.namespace()), records);
        return new BackOffs(records, fleet.clusters().cache(), manager.namespace());
    }

    void start(@Observes StartupEvent event, BackOffs backOffs, Events events) {
        Surroundings around = new Surroundings(manager.api(), fleet, sights(), events, metrics, settings, clock);
        reconcilers.add(new BackOffReconciler(around, backOffs.records(), manager.namespace()));
        reconcilers.add(new ConditionReconciler(around));
        reconcilers.forEach(manager::register);
        backOffs.listen(this::enqueue);
        fleet.clusters().cache().listenBy(Cluster::key, this::enqueue);
        fleet.machines().cache().listenBy(Machine::cluster, this::enqueue);
        fleet.deployments().cache().listenBy(MachineDeployment::cluster, this::enqueue);
        manager.every(TICK, () -> {
            if (!manager.reconciling()) {
                metrics.clear();
            }
        });
    }

    private Function<Cluster, Optional<Sight>> sights() {
        if (!settings.readWorkloadClusters()) {
            return cluster -> Optional.of(new Sight.SecondHand());
        }
        WorkloadReader reader = new WorkloadReader(manager.api(), settings.workloadTimeout());
        Function<Key, Sight> look = cluster -> {
            Sight sight = reader.look(cluster, fleet.machinesOf(cluster));
            metrics.looked(sight);
            return sight;
        };
        Lookout lookout = new Lookout(look, this::enqueue, settings, clock);
        fleet.machines().cache().listenBy(Machine::cluster, lookout::lookSoon);
        manager.every(TICK, () -> lookout.tend(manager.reconciling() ? checkedClusters() : List.of()));
        return lookout::latest;
    }

    private List<Cluster> checkedClusters() {
        return fleet.clusters().cache().values().stream()
                .filter(Surroundings::isChecked)
                .toList();
    }

    private void enqueue(Key cluster) {
        reconcilers.forEach(reconciler -> manager.enqueueGathered(reconciler, cluster));
    }
}
