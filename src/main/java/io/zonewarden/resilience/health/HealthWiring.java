package io.zonewarden.resilience.health;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Backlog;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.controller.Visits;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.workloads.PodFindings;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

@Singleton
public class HealthWiring {

    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            LiveClusters live,
            EventRecorder events,
            WorkloadAccess access,
            Visits visits,
            PodFindings findings,
            Environment environment,
            MeterRegistry registry) {
        HealthMetrics metrics = new HealthMetrics(registry);
        List<Reconciler> reconcilers = new ArrayList<>();
        NodeObservations observations = cluster -> Optional.of(new NodeObservation.FromMachines());
        PollSettings polls = PollSettings.of(environment);
        if (polls.enabled()) {
            Function<Key, NodeObservation> look = cluster -> look(access, clusters.clusterApi(), cluster, metrics);
            WorkloadNodePoller poller = new WorkloadNodePoller(
                    look,
                    cluster -> reconcilers.forEach(reconciler -> manager.enqueue(reconciler, cluster)),
                    polls,
                    visits,
                    live.clock());
            poll(manager, clusters.clusterApi(), poller);
            observations = poller;
            reconcilers.add(new ObservedZoneReconciler(clusters, live.api(), observations));
        }
        LaunchTracker launches =
                new LaunchTracker(clusters.clusterApi(), clusters.settings().provisionTimeout(), live.clock());
        clusters.clusterApi().machines().listen(launches);
        Backlog backlog = new Backlog(manager::isBehind, live.clock());
        reconcilers.add(new OutageReconciler(clusters, live, observations, findings, events, metrics, backlog));
        reconcilers.add(new BackOffReconciler(clusters, live, observations, launches, events, metrics));
        reconcilers.add(new ConditionReconciler(clusters, live, observations, events, metrics, backlog));
        reconcilers.forEach(manager::register);
    }

    private static NodeObservation look(
            WorkloadAccess access, ClusterApiCache clusterApi, Key cluster, HealthMetrics metrics) {
        List<String> domains =
                clusterApi.clusters().get(cluster).map(Cluster::domainNames).orElse(List.of());
        NodeObservation observation = WorkloadReader.look(access, cluster, domains, clusterApi.machinesOf(cluster));
        metrics.polled(observation);
        return observation;
    }

    private static void poll(Manager manager, ClusterApiCache clusterApi, WorkloadNodePoller poller) {
        clusterApi.machines().listenBy(Machine::cluster, poller::pollSoon);
        manager.every(
                Duration.ofSeconds(1),
                () -> poller.pollDue(clusterApi.clusters().values().stream()
                        .filter(cluster -> cluster.active() && manager.reconciling())
                        .toList()));
    }
}
