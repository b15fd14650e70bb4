package io.zonewarden.zonalpool;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.disruption.ClusterLock;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.Webhook;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

@Singleton
public class PoolsWiring {
    private static final String SWITCH = "ZONEWARDEN_ZONAL_POOLS";
    private static final String PATH = "/validate/zonalpools";

    private final Manager manager;
    private final boolean enabled;

    public PoolsWiring(Manager manager, Environment environment) {
        this.manager = manager;
        this.enabled = environment.flag(SWITCH, false) && RunMode.current() == RunMode.SERVE;
    }

    @Produces
    @Singleton
    Webhook zonalPools(ExecutorService workers) {
        return enabled
                ? Webhook.blocking(PATH, workers, new PoolAdmission(manager.api())::review)
                : Webhook.immediate(
                        PATH,
                        review -> Verdict.forbid("ZonalPools are switched off. Install the kustomize component"
                                + " zonal-pools, which sets " + SWITCH + "=true."));
    }

    public void start(
            @Observes StartupEvent event,
            CachedClusters clusters,
            LiveClusters live,
            ClusterLock lock,
            ProviderKinds kinds,
            EventRecorder events,
            Clock clock,
            MeterRegistry registry) {
        if (!enabled) {
            return;
        }
        Cache<PoolSummary> pools = new Cache<>(PoolSummary::of);
        ClusterLookup lookup =
                new ClusterLookup(clusters, live, kinds, Pins.in(live.settings().variables()));
        Reconciler reconciler = new PoolReconciler(manager.api(), pools, lookup, lock, events, clock);
        manager.every(Duration.ofSeconds(1), new PoolMetrics(registry, pools)::refresh);

        manager.informOptionally(List.of(ZonalPool.RESOURCE), Selection.ALL, pools);
        for (ChildKind kind : ChildKind.values()) {
            watchChildren(kind, pool -> pools.get(pool).ifPresent(known -> manager.enqueue(reconciler, pool)));
        }
        manager.register(reconciler);
    }

    private record ChildVersion(Key pool, String resourceVersion) {}

    private void watchChildren(ChildKind kind, Consumer<Key> poolChanged) {
        Cache<ChildVersion> children = new Cache<>(child -> new ChildVersion(
                Key.of(child).sibling(Json.sharedText(child.at("/metadata/labels"), ChildNames.POOL)),
                Json.text(child.at("/metadata/resourceVersion"))));
        children.listenBy(ChildVersion::pool, poolChanged);
        // Every MachineDeployment is watched already.
        manager.informOptionally(
                kind.versions(),
                kind == ChildKind.MACHINE_DEPLOYMENT
                        ? Selection.ALL
                        : Selection.ALL.withLabels(ChildNames.POOL).onlyMetadata(),
                children);
    }
}
