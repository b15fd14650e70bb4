package io.zonewarden.resilience.policystatus;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Leaves an Event on a Cluster whenever a cordon or a drain begins, finishes or ends. A record holds what was last said
 * of each domain, so a new leader repeats nothing, and tells of an {@code until} that passed while none ran.
 */
record CordonEvents(KubeApi api, String namespace, CachedClusters clusters, EventRecorder events)
        implements Reconciler {
    private static final RecordKind<Map<String, String>> ANNOUNCED = ClusterRecords.CORDONS.as(
            CordonEvents::read,
            said -> Json.object().put("announced", Json.MAPPER.valueToTree(said).toString()));

    @Override
    public String name() {
        return "cordons";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenToContexts(enqueue);
        clusters.clusterApi().machines().cache().listenBy(Machine::cluster, cluster -> {
            if (clusters.recordsOf(cluster).containsKey(ANNOUNCED.name())) {
                enqueue.accept(cluster);
            }
        });
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return clusters.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        ClusterContext context = clusters.context(key).orElse(null);
        if (context == null || context.cluster().deleting()) {
            return Result.UNCHANGED;
        }
        Cluster cluster = context.cluster();
        List<DomainState> states = DomainState.of(context, clusters).stream()
                .filter(state ->
                        state.kind().isCordon() && cluster.domainNames().contains(state.domain()))
                .toList();
        Map<String, String> before = context.recorded(ANNOUNCED).orElse(Map.of());
        Map<String, String> after = new TreeMap<>();
        states.forEach(state -> after.put(state.domain(), message(state)));
        if (!ANNOUNCED.sync(
                api, namespace, cluster, Optional.of(after).filter(not(Map::isEmpty)), context.stored(ANNOUNCED))) {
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

    private static Optional<Map<String, String>> read(JsonNode data) {
        try {
            return Optional.of(Json.stringMap(Json.parse(Json.text(data, "announced"))));
        } catch (UncheckedIOException damaged) {
            return Optional.empty();
        }
    }
}
