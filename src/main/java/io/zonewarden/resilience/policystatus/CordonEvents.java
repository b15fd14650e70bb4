package io.zonewarden.resilience.policystatus;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Leaves an Event on a Cluster whenever a cordon or a drain begins, finishes or ends. A record holds what was last said
 * of each domain, so a new leader repeats nothing, and tells of an {@code until} that passed while none ran.
 */
final class CordonEvents extends ClusterReconciler {
    private final RecordStore records;
    private final EventRecorder events;

    CordonEvents(CachedClusters clusters, RecordStore records, EventRecorder events) {
        super("cordons", clusters);
        this.records = records;
        this.events = events;
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenToContexts(enqueue);
        clusters.clusterApi().machines().listenBy(Machine::cluster, cluster -> {
            if (clusters.recordsOf(cluster).get(ClusterRecords.CORDONS).isPresent()) {
                enqueue.accept(cluster);
            }
        });
    }

    @Override
    protected Result reconcile(ClusterState cached) {
        ClusterContext context = cached.context();
        if (context.cluster().deleting()) {
            return Result.UNCHANGED;
        }
        Cluster cluster = context.cluster();
        List<DomainState> states = DomainState.of(context, clusters).stream()
                .filter(state ->
                        state.kind().isCordon() && cluster.domainNames().contains(state.domain()))
                .toList();
        Map<String, String> before = context.recorded(ClusterRecords.CORDONS);
        Map<String, String> after = new TreeMap<>();
        states.forEach(state -> after.put(state.domain(), message(state)));
        if (!records.sync(context, ClusterRecords.CORDONS, after)) {
            return Result.UNCHANGED;
        }
        states.stream()
                .filter(state -> !message(state).equals(before.get(state.domain())))
                .forEach(state -> announce(cluster, state));
        before.keySet().stream()
                .filter(domain -> !after.containsKey(domain))
                .forEach(domain -> events.normal(cluster.subject(), "DomainUncordoned", ending(context, domain)));
        return Result.UPDATED;
    }

    /** The Machines that block a drain get an Event from whatever moves the others. */
    private void announce(Cluster cluster, DomainState state) {
        DomainState.Kind kind =
                state.kind() == DomainState.Kind.DRAIN_BLOCKED ? DomainState.Kind.DRAINING : state.kind();
        events.normal(cluster.subject(), "Domain" + kind.label(), message(state));
    }

    private static String message(DomainState state) {
        return state.message() + (state.kind() == DomainState.Kind.DRAINED ? "; no worker is left there" : "");
    }

    private static String ending(ClusterContext context, String domain) {
        return domain + " is no longer cordoned"
                + context.policy().sources().stream()
                        .flatMap(source -> source.cordons().stream())
                        .filter(cordon -> cordon.domain().equals(domain) && !cordon.holdsAt(context.now()))
                        .findFirst()
                        .map(ended -> "; it was " + ended.describe())
                        .orElse("");
    }
}
