package io.zonewarden.placement.rebalance;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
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
import java.util.function.Consumer;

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
        Cache<ClusterRecord<LastMove>> records = new Cache<>(MoveFormat.RECORDS::read);
        manager.inform(List.of(Resource.CONFIG_MAPS), MoveFormat.RECORDS.allIn(manager.namespace()), records);
        Reports reports = new Reports(events, registry, clock);
        Views views = new Views(fleet, policies, backOffs, manager.api(), manager.namespace());
        Rebalancer rebalancer =
                new Rebalancer(views, records, providerKinds, Mode.defaultIn(environment), reports, clock);
        manager.register(rebalancer);
        manager.every(Duration.ofSeconds(1), () -> reports.publish(manager.reconciling()));

        Consumer<Key> wake = cluster -> manager.enqueueGathered(rebalancer, cluster);
        Consumer<Key> wakeIfConcerned = cluster -> {
            if (rebalancer.concerns(cluster)) {
                wake.accept(cluster);
            }
        };
        policies.informer().cache().listen((key, before, after) -> wake.accept(key));
        records.listenBy(ClusterRecord::cluster, wake);
        fleet.clusters().cache().listenBy(Cluster::key, wakeIfConcerned);
        fleet.machines().cache().listenBy(Machine::cluster, wakeIfConcerned);
        fleet.deployments().cache().listenBy(MachineDeployment::cluster, wakeIfConcerned);
        backOffs.listen(wakeIfConcerned);
    }
}
