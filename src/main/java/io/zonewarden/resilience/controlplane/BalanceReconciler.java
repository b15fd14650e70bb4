package io.zonewarden.resilience.controlplane;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.ControlPlaneRollout;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Under {@code controlPlane: Balance}, asks KubeadmControlPlane for a rollout. It never touches a member. */
final class BalanceReconciler extends ClusterReconciler {
    /** A rollout that is stuck keeps its place, so that one fault cannot spread over a fleet. */
    private static final int AT_ONCE = 2;

    /** A drain's moves follow each other within seconds, and go first. */
    private static final Duration CALM_FOR = Duration.ofSeconds(10);

    private static final Duration RECHECK = Duration.ofSeconds(5);

    private final Map<Key, Instant> calmSince = new ConcurrentHashMap<>();
    private final LiveClusters live;
    private final EventRecorder events;

    BalanceReconciler(CachedClusters clusters, LiveClusters live, EventRecorder events) {
        super("control-planes", clusters);
        this.live = live;
        this.events = events;
    }

    /** So that no two Clusters take the last place. */
    @Override
    public int workers() {
        return 1;
    }

    @Override
    protected void forget(Key cluster) {
        calmSince.remove(cluster);
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Key key = state.cluster().key();
        BalanceDecision decision = new BalanceDecision(state);
        ControlPlaneRollout last = state.context().recorded(ControlPlaneRollout.RECORDS);
        if (!state.cluster().active()
                || (last.equals(ControlPlaneRollout.NONE) && decision.cause().isEmpty())
                || decision.kubeadmControlPlane().isEmpty()) {
            forget(key);
            return Result.UNCHANGED;
        }
        if (last.rolling()) {
            return follow(state, decision, last);
        }
        String cause = decision.cause().orElse("");
        if (cause.isEmpty()) {
            return new Result(
                    decision.whyWait().isEmpty()
                            && live.records()
                                    .sync(state.context(), ControlPlaneRollout.RECORDS, ControlPlaneRollout.NONE),
                    Optional.empty());
        }
        if (cause.equals(last.cause())) {
            return tell(
                    state,
                    true,
                    "ControlPlaneNotBalanced",
                    "A rollout of the control plane was asked for at " + last.at() + ", and still " + cause
                            + ". To have it asked for again, delete the ConfigMap "
                            + ControlPlaneRollout.RECORDS.keyOf(live.serviceNamespace(), key) + ".");
        }
        if (!state.context().mode().assigns()) {
            return tell(
                    state,
                    false,
                    "WouldRollOutControlPlane",
                    "Audit mode: would roll out the control plane, as " + cause + ".");
        }
        Optional<String> wait = decision.whyWait();
        if (wait.isPresent()) {
            forget(key);
            return waiting(state, cause, wait.get());
        }
        if (calmSince.computeIfAbsent(key, first -> state.now()).plus(CALM_FOR).isAfter(state.now())) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        return live.read(key).map(fresh -> begin(fresh, cause)).orElse(Result.UNCHANGED);
    }

    private Result begin(ClusterState state, String cause) {
        BalanceDecision decision = new BalanceDecision(state);
        if (!state.cluster().active()
                || !state.context().mode().assigns()
                || !decision.cause().equals(Optional.of(cause))
                || state.context().recorded(ControlPlaneRollout.RECORDS).cause().equals(cause)) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        JsonNode controlPlane = read(state, decision);
        Optional<String> wait = decision.whyWait()
                .or(() ->
                        BalanceDecision.whyWait(controlPlane, decision.members().size()));
        if (wait.isPresent() || rollingElsewhere() >= AT_ONCE) {
            return waiting(state, cause, wait.orElse(AT_ONCE + " other control planes are rolling out"));
        }
        ControlPlaneRollout rollout = new ControlPlaneRollout(cause, state.now().truncatedTo(ChronoUnit.SECONDS), true);
        ClusterRecord<ControlPlaneRollout> stored = live.records()
                .store(
                        state.cluster(),
                        ControlPlaneRollout.RECORDS,
                        rollout,
                        state.context().records().get(ControlPlaneRollout.RECORDS));
        try {
            ask(state, controlPlane, rollout);
        } catch (ApiException e) {
            // After a timeout it may be rolling all the same, so the record stands.
            if (!e.isTransient()) {
                live.records().delete(stored);
            }
            throw e;
        }
        return Result.UPDATED;
    }

    private Result follow(ClusterState state, BalanceDecision decision, ControlPlaneRollout rollout) {
        forget(state.cluster().key());
        // If nothing rolls, somebody has undone our patch, or we were stopped before it. Neither is a reason to insist.
        if (!decision.hasRolledSince(rollout.at())
                && (!decision.isAtRest()
                        || rollout.at().plus(Duration.ofMinutes(1)).isAfter(state.now()))) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(30));
        }
        live.records()
                .sync(
                        state.context(),
                        ControlPlaneRollout.RECORDS,
                        new ControlPlaneRollout(rollout.cause(), rollout.at(), false));
        return Result.UPDATED;
    }

    private void ask(ClusterState state, JsonNode controlPlane, ControlPlaneRollout rollout) {
        ObjectNode patch = Json.object();

        if (state.cluster().version() == ApiVersion.V1BETA1) {
            patch.withObject("/spec").put("rolloutAfter", rollout.at().toString());
        } else {
            patch.withObject("/spec/rollout").put("after", rollout.at().toString());
        }
        live.api().mergePatch(resource(state).at(Key.of(controlPlane)), MergePatch.guarded(patch, controlPlane));
        events.normal(
                state.cluster().subject(),
                "ControlPlaneRollingOut",
                "KubeadmControlPlane " + Key.of(controlPlane).name() + " is asked to roll out, as " + rollout.cause()
                        + ".");
    }

    /** From the API server, as the cache may not show our last record yet. */
    private long rollingElsewhere() {
        Selection records =
                Selection.in(live.serviceNamespace()).withLabels(Marks.PREFIX + ControlPlaneRollout.RECORDS.name());
        return live.api().list(Resource.CONFIG_MAPS, records, ControlPlaneRollout.RECORDS::read).stream()
                .filter(record ->
                        record.contents().filter(ControlPlaneRollout::rolling).isPresent())
                .count();
    }

    private JsonNode read(ClusterState state, BalanceDecision decision) {
        Key key = state.cluster()
                .key()
                .sibling(decision.kubeadmControlPlane().orElseThrow().name());
        return live.api()
                .get(resource(state).at(key))
                .orElseThrow(() -> new ApiException(404, "KubeadmControlPlane " + key + " does not exist"));
    }

    private static Resource resource(ClusterState state) {
        return new Resource(
                "controlplane.cluster.x-k8s.io",
                state.cluster().version().resource("").version(),
                "kubeadmcontrolplanes");
    }

    private Result waiting(ClusterState state, String cause, String why) {
        return tell(
                        state,
                        false,
                        "ControlPlaneWaiting",
                        "The control plane is to be rolled out, as " + cause + ". That waits, as " + why + ".")
                .recheckAfter(Duration.ofSeconds(15));
    }

    private Result tell(ClusterState state, boolean warning, String reason, String message) {
        events.report(state.cluster().subject(), name(), List.of(new EventRecorder.Event(warning, reason, message)));
        return Result.UNCHANGED;
    }
}
