package io.zonewarden.placement;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.zonewarden.admission.Webhook;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.config.RunMode;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Threads;
import io.zonewarden.placement.ledger.Bookkeeper;
import io.zonewarden.placement.ledger.ClaimQueue;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.LedgerSweeper;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.Reserver;
import io.zonewarden.placement.ledger.Sightings;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.Policies;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

@Startup
@Singleton
class PlacementWiring {
    private static final int LEDGER_WRITERS = 16;

    private final MachineMutation mutation;
    private final MachineValidation validation;

    PlacementWiring(
            Manager manager,
            Fleet fleet,
            Policies policies,
            BackOffs backOffs,
            ProviderKinds providerKinds,
            Environment environment,
            ExecutorService workers,
            MeterRegistry registry,
            Clock clock) {
        boolean demo = RunMode.current() == RunMode.DEMO;
        CachedState cached = new CachedState(fleet, policies, backOffs);
        ClusterState state = demo ? cached : new ApiState(cached, manager.api(), providerKinds);
        Sightings sightings = new Sightings(clock);
        fleet.machines().cache().listen(sightings);

        LedgerMetrics ledgerMetrics = new LedgerMetrics(registry);
        Reserver reserver = new Reserver(
                demo ? new MemoryLedgers() : new ConfigMapLedgers(manager.api(), manager.namespace()),
                new Bookkeeper(sightings, state, fleet::machinesOf, clock),
                ledgerMetrics,
                clock);
        manager.register(new LedgerSweeper(manager.api(), manager.namespace(), ledgerMetrics, clock));

        Mode mode = Mode.defaultIn(environment);
        Placer placer = new Placer(state, new ClaimQueue(reserver, ledgerWriters()), mode, workers, clock);
        PlacementCounters counters = new PlacementCounters(registry);
        mutation = new MachineMutation(placer, counters);
        validation = new MachineValidation(state, mode, workers);
        placeLate(
                manager,
                policies,
                new LatePlacement(
                        fleet,
                        state,
                        placer,
                        manager.api(),
                        counters,
                        Set.copyOf(List.of("kube-system", manager.namespace()))));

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

    private static void placeLate(Manager manager, Policies policies, LatePlacement reconciler) {
        Fleet fleet = reconciler.fleet();
        Consumer<Key> wakeMachinesOf = cluster -> fleet.machinesOf(cluster).stream()
                .filter(LatePlacement::isWaiting)
                .forEach(machine -> manager.enqueue(reconciler, machine.key()));
        manager.register(reconciler);
        fleet.clusters().cache().listen((key, before, after) -> wakeMachinesOf.accept(key));
        policies.informer().cache().listen((key, before, after) -> wakeMachinesOf.accept(key));
        fleet.machines().cache().listen((key, before, after) -> {
            if (after != null && LatePlacement.isWaiting(after)) {
                manager.enqueue(reconciler, key);
            }
        });
    }

    /** Apart from the shared workers, so that slow lookups cannot hold up the ledger. */
    private static Executor ledgerWriters() {
        ThreadPoolExecutor writers = new ThreadPoolExecutor(
                LEDGER_WRITERS,
                LEDGER_WRITERS,
                30,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Threads.daemons("ledger"));
        writers.allowCoreThreadTimeOut(true);
        return writers;
    }
}
