package io.zonewarden.simulation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterWiring;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Visits;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.TenantMemory;
import io.zonewarden.resilience.disruption.ClusterLock;
import io.zonewarden.resilience.disruption.DisruptionWiring;
import io.zonewarden.resilience.health.HealthWiring;
import io.zonewarden.resilience.pods.PodsWiring;
import io.zonewarden.resilience.scaledown.ScaleDownWiring;
import io.zonewarden.resilience.workloads.PodFindings;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadConnection;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Webhook;
import io.zonewarden.webhook.machines.Admission;
import io.zonewarden.zonalpool.PoolsWiring;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** One run of the service, from its start to its death, put together by its own wiring. */
final class SimulatedService implements SimulatedCluster.Webhooks {
    final SimulatedManager manager;
    final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    final LiveClusters live;
    private final Admission machines;
    private final Webhook machineSets;

    SimulatedService(
            FakeApiServer server,
            Clock clock,
            Environment environment,
            Predicate<String> delivers,
            Optional<KubeApi> workload) {
        manager = new SimulatedManager(server, clock, delivers, registry);
        CachedClusters cached = new CachedClusters(manager, Settings.of(environment), clock);
        live = new LiveClusters(server, manager.namespace(), cached.settings(), clock);
        EventRecorder events = new EventRecorder(server, clock);
        ProviderKinds kinds = new ProviderKinds(clock);
        ClusterLock lock = new DisruptionWiring().lock();
        StartupEvent start = new StartupEvent();
        new ClusterWiring().start(start, manager, cached, live);
        WorkloadAccess access = new SimulatedAccess(workload);
        Visits atOnce = (cluster, work) -> work.run();
        PodFindings findings = new PodFindings();
        if (workload.isPresent()) {
            new PodsWiring().start(start, manager, cached, live, access, atOnce, findings, events);
        }
        new HealthWiring().start(start, manager, cached, live, events, access, atOnce, findings, environment, registry);
        new DisruptionWiring().start(start, manager, cached, live, kinds, events, lock, registry);

        new PoolsWiring(manager, environment).start(start, cached, live, lock, kinds, events, clock, registry);
        machineSets = new ScaleDownWiring().validateMachineSets(manager, cached, live, Runnable::run, registry, clock);
        machines = new Admission(cached, clock);
        manager.start();
    }

    record SimulatedAccess(Optional<KubeApi> workload) implements WorkloadAccess {
        @Override
        public <T> T visit(Key cluster, Function<WorkloadConnection, T> work) {
            return work.apply(new WorkloadConnection(workload.orElseThrow(), new TenantMemory().forOneIn("")));
        }
    }

    @Override
    public Optional<ObjectNode> createMachine(ObjectNode machine) {
        manager.deliver();
        return Optional.of((ObjectNode) machines.admit(Reviews.create(machine).review()))
                .filter(admitted -> !admitted.isEmpty());
    }

    @Override
    public void scaleDown(StoredObject set, int replicas) {
        // So short a timeout gives the marks no head start, which would be in real time.
        Review review = new Review(
                "1",
                Review.Operation.UPDATE,
                ApiVersion.GROUP,
                "machinesets",
                "scale",
                "Scale",
                set.key().namespace(),
                set.name(),
                Json.object(),
                false,
                Json.object().set("spec", Json.object().put("replicas", replicas)),
                set.json,
                Duration.ofMillis(5));
        machineSets.rule().apply(review).toCompletableFuture().join();
    }
}
