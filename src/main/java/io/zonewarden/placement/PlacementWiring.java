package io.zonewarden.placement;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ChangedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.ledger.BatchPlacer;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.LedgerPruner;
import io.zonewarden.placement.ledger.LedgerStore;
import io.zonewarden.placement.ledger.LedgerSweeper;
import io.zonewarden.placement.ledger.LedgerWriter;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.ObservedReservations;
import io.zonewarden.placement.ledger.ReservationQueue;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.kube.Threads;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

@Startup
@Singleton
class PlacementWiring {
    private static final Logger LOG = Logger.getLogger(PlacementWiring.class);

    /** Apart from the shared workers, so that slow lookups cannot hold up the ledger. */
    private static final int LEDGER_THREADS = 16;

    private final PlacementReader reader;
    private final Placer placer;
    private final PlacementCounters counters;

    PlacementWiring(
            Manager manager,
            CachedClusters cached,
            LiveClusters live,
            ProviderKinds providerKinds,
            Environment environment,
            ExecutorService workers,
            MeterRegistry registry,
            Clock clock) {
        boolean demo = RunMode.current() == RunMode.DEMO;
        ClusterApiCache clusterApi = cached.clusterApi();
        reader = demo
                ? new PlacementReader(cached)
                : new LivePlacementReader(cached, live, providerKinds, Pins.in(environment));
        ObservedReservations observed = new ObservedReservations(clock);
        clusterApi.machines().listen(observed);

        LedgerMetrics ledgerMetrics = new LedgerMetrics(registry);
        LedgerStore ledgers = demo ? new MemoryLedgers() : new ConfigMapLedgers(manager.api(), manager.namespace());
        // One thread, since two would compete for the same ledger, and the loser would give up.
        clusterApi.machines().listen(new LedgerPruner(ledgers, threads("ledger-pruner", 1), clock));
        LedgerWriter ledgerWriter =
                new LedgerWriter(ledgers, new BatchPlacer(observed, reader, clock), ledgerMetrics, clock);
        manager.register(new LedgerSweeper(manager.api(), manager.namespace(), ledgerMetrics, clock));

        Mode mode = cached.settings().defaultMode();
        placer = new Placer(
                reader, new ReservationQueue(ledgerWriter, threads("ledger", LEDGER_THREADS)), mode, workers, clock);
        counters = new PlacementCounters(registry);

        manager.register(new PoolOriginReconciler(cached, live.records()));
        manager.register(new LatePlacement(cached, reader, placer, manager.api(), counters, manager.namespace()));
        clusterApi.clusters().listen((key, before, after) -> {
            if (before == null && LatePlacement.isLeftOut(key, manager.namespace())) {
                LOG.warnf(
                        "Cluster %s gets no placement, since the webhooks leave out kube-system and our own namespace;"
                                + " keep Clusters and Zonewarden in separate namespaces",
                        key);
            }
        });

        SpreadGauges gauges = new SpreadGauges(clusterApi, reader, observed, registry);
        // It listens after the counts, so they already show the change that it tells of.
        ChangedClusters changed = new ChangedClusters(cached);
        manager.every(Duration.ofMinutes(1), changed::addAll);
        manager.every(Duration.ofSeconds(2), () -> {
            changed.drain(gauges::refresh);
            counters.keepOnly(clusterApi.clusters().keys()::contains);
            ledgerWriter.forgetExpired();
        });
    }

    @Produces
    @Singleton
    PlacementReader reader() {
        return reader;
    }

    @Produces
    @Singleton
    Placer placer() {
        return placer;
    }

    @Produces
    @Singleton
    PlacementCounters counters() {
        return counters;
    }

    private static Executor threads(String name, int count) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                count, count, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemons(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
