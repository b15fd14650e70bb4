package io.zonewarden.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Cluster;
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
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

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
        Cache<BackOffRecord> records = new Cache<>(BackOffRecord::of);
        manager.inform(List.of(Resource.CONFIG_MAPS), BackOffRecord.allIn(manager.namespace()), records);
        return new BackOffs(records, fleet.clusters().cache(), manager.namespace());
    }

    void start(@Observes StartupEvent event, BackOffs backOffs, Events events) {
        Surroundings around = new Surroundings(manager.api(), fleet, sights(), events, metrics, settings, clock);
        reconcilers.add(new BackOffReconciler(around, backOffs.records(), manager.namespace()));
        reconcilers.add(new ConditionReconciler(around));
        reconcilers.forEach(manager::register);
        backOffs.listen(this::enqueue);
        onChange(fleet.clusters().cache(), Cluster::key, this::enqueue);
        onChange(fleet.machines().cache(), Machine::cluster, this::enqueue);
        onChange(fleet.deployments().cache(), MachineDeployment::cluster, this::enqueue);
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
        onChange(fleet.machines().cache(), Machine::cluster, lookout::lookSoon);
        manager.every(TICK, () -> lookout.tend(manager.reconciling() ? checkedClusters() : List.of()));
        return lookout::latest;
    }

    private List<Cluster> checkedClusters() {
        return fleet.clusters().cache().values().stream()
                .filter(Surroundings::isChecked)
                .toList();
    }

    private void enqueue(Key cluster) {
        reconcilers.forEach(reconciler -> manager.enqueue(reconciler, cluster));
    }

    private static <T> void onChange(Cache<T> cache, Function<T, Key> clusterOf, Consumer<Key> action) {
        cache.listen((key, before, after) -> Stream.of(before, after)
                .filter(Objects::nonNull)
                .map(clusterOf)
                .distinct()
                .forEach(action));
    }
}
