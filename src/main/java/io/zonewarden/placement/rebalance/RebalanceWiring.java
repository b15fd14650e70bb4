package io.zonewarden.placement.rebalance;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Resource;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.Policies;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

@Startup
@Singleton
class RebalanceWiring {
    RebalanceWiring(
            Manager manager,
            Fleet fleet,
            Policies policies,
            BackOffs backOffs,
            ProviderKinds providerKinds,
            Events events,
            Environment environment,
            MeterRegistry registry,
            Clock clock) {
        if (RunMode.current() == RunMode.DEMO) {
            return;
        }
        Cache<MoveRecord> records = new Cache<>(MoveRecord::of);
        manager.inform(List.of(Resource.CONFIG_MAPS), MoveRecord.allIn(manager.namespace()), records);
        Reports reports = new Reports(events, registry, clock);
        Views views = new Views(fleet, policies, backOffs, manager.api(), manager.namespace());
        Rebalancer rebalancer =
                new Rebalancer(views, records, providerKinds, Mode.defaultIn(environment), reports, clock);
        manager.register(rebalancer);
        manager.every(Duration.ofSeconds(1), () -> reports.publish(manager.reconciling()));

        Consumer<Key> wake = cluster -> manager.enqueue(rebalancer, cluster);
        Consumer<Key> wakeIfConcerned = cluster -> {
            if (rebalancer.concerns(cluster)) {
                wake.accept(cluster);
            }
        };
        policies.informer().cache().listen((key, before, after) -> wake.accept(key));
        follow(records, MoveRecord::cluster, wake);
        follow(fleet.clusters().cache(), Cluster::key, wakeIfConcerned);
        follow(fleet.machines().cache(), Machine::cluster, wakeIfConcerned);
        follow(fleet.deployments().cache(), MachineDeployment::cluster, wakeIfConcerned);
        backOffs.listen(wakeIfConcerned);
    }

    private static <T> void follow(Cache<T> cache, Function<T, Key> clusterOf, Consumer<Key> wake) {
        cache.listen((key, before, after) -> Optional.ofNullable(after == null ? before : after)
                .map(clusterOf)
                .ifPresent(wake));
    }
}
