package io.zonewarden.placement;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Webhook;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Threads;
import io.zonewarden.placement.ledger.Bookkeeper;
import io.zonewarden.placement.ledger.ClaimQueue;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.LedgerPruner;
import io.zonewarden.placement.ledger.LedgerStore;
import io.zonewarden.placement.ledger.LedgerSweeper;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.Reserver;
import io.zonewarden.placement.ledger.Sightings;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.LiveSnapshots;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

    private final MachineMutation mutation;
    private final MachineValidation validation;

    PlacementWiring(
            Manager manager,
            CachedSnapshots cached,
            LiveSnapshots live,
            ProviderKinds providerKinds,
            Environment environment,
            ExecutorService workers,
            MeterRegistry registry,
            Clock clock) {
        boolean demo = RunMode.current() == RunMode.DEMO;
        Fleet fleet = cached.fleet();
        ClusterState state = demo
                ? new CachedState(cached)
                : new ApiState(cached, live, providerKinds, Pins.in(environment), ConcurrentHashMap.newKeySet());
        Sightings sightings = new Sightings(clock);
        fleet.machines().cache().listen(sightings);

        LedgerMetrics ledgerMetrics = new LedgerMetrics(registry);
        LedgerStore ledgers = demo ? new MemoryLedgers() : new ConfigMapLedgers(manager.api(), manager.namespace());
        // One thread, since two would compete for the same ledger, and the loser would give up.
        fleet.machines().cache().listen(new LedgerPruner(ledgers, threads("ledger-pruner", 1), clock));
        Reserver reserver =
                new Reserver(ledgers, new Bookkeeper(sightings, state, fleet::machinesOf, clock), ledgerMetrics, clock);
        manager.register(new LedgerSweeper(manager.api(), manager.namespace(), ledgerMetrics, clock));

        Mode mode = cached.policies().defaultMode();
        Placer placer =
                new Placer(state, new ClaimQueue(reserver, threads("ledger", LEDGER_THREADS)), mode, workers, clock);
        PlacementCounters counters = new PlacementCounters(registry);
        mutation = new MachineMutation(placer, counters);
        validation = new MachineValidation(state, mode, workers);
        manager.register(new PoolOriginReconciler(manager.api(), manager.namespace(), cached));
        Set<String> leftOut = Exemptions.namespaces(manager.namespace());
        manager.register(new LatePlacement(cached, state, placer, manager.api(), counters, leftOut));
        fleet.clusters().cache().listen((key, before, after) -> {
            if (before == null && leftOut.contains(key.namespace())) {
                LOG.warnf(
                        "Cluster %s gets no placement, since the webhooks leave out kube-system and our own namespace;"
                                + " keep Clusters and Zonewarden in separate namespaces",
                        key);
            }
        });

        SpreadGauges gauges = new SpreadGauges(fleet, state, sightings, registry);
        manager.every(Duration.ofSeconds(2), () -> {
            gauges.refresh();
            counters.keepOnly(fleet.clusters().cache().keys()::contains);
            reserver.forgetExpired();
        });
    }

    @Produces
    @Singleton
    Webhook mutateMachines() {
        return new Webhook("/mutate/machines", mutation::review);
    }

    @Produces
    @Singleton
    Webhook validateMachines() {
        return new Webhook("/validate/machines", validation::review);
    }

    private static Executor threads(String name, int count) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                count, count, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.daemons(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
