package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The only code that removes a Machine. It stores a command's record before it acts, and every write is conditional, so
 * of two leaders only one gets through.
 */
final class CommandExecutor {

    /** A refused command is not sent again by this replica for so long. The next leader tries it at once. */
    private static final Duration AFTER_REFUSAL = LastMoveReview.DELETION_TIMEOUT;

    private final ExpiringMap<String, Boolean> refusedUids;
    private final Expectations expectations;
    private final DisruptionReports reports;

    CommandExecutor(Expectations expectations, DisruptionReports reports, Clock clock) {
        this.refusedUids = new ExpiringMap<>(AFTER_REFUSAL, clock);
        this.expectations = expectations;
        this.reports = reports;
    }

    boolean mayTry(Command command) {
        return command.actions().stream()
                .noneMatch(action -> refusedUids.contains(action.machine().uid()));
    }

    /** Throws if any must be decided again, as when a Machine is no longer as the state shows it. The rest are done. */
    void execute(List<Command> commands, ClusterState state, LiveClusters live) {
        List<Notice> notices = new ArrayList<>();
        List<ApiException> failures = new ArrayList<>();
        for (Command command : commands) {
            try {
                execute(command, state, live).ifPresent(notices::add);
            } catch (ApiException e) {
                failures.add(e);
            }
        }
        Notice.merged(notices).forEach(notice -> reports.announce(state.cluster(), notice));
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private Optional<Notice> execute(Command command, ClusterState state, LiveClusters live) {
        Cluster cluster = state.cluster();
        KubeApi api = live.api();
        // A lone write is guarded by the version that was read, so a stale read can only make it fail.
        KubeApi reads = command.actions().size() == 1 && command.record().isEmpty() ? api.fromServerCache() : api;
        Map<Machine, JsonNode> objects = new HashMap<>();
        command.actions()
                .forEach(action -> objects.computeIfAbsent(
                        action.machine(),
                        machine -> reads.get(target(machine, cluster))
                                .filter(object -> Machine.of(object).equals(machine))
                                .orElseThrow(
                                        () -> new ApiException(409, "Machine " + machine.key() + " has changed"))));
        Optional<ClusterRecord<LastMove>> stored = command.record()
                .map(move -> live.records()
                        .store(
                                cluster,
                                MoveFormat.RECORDS,
                                move,
                                state.context().records().get(MoveFormat.RECORDS)));
        try {
            for (Action action : command.actions()) {
                if (action instanceof Action.Detach) {
                    expectations.detaching(action.machine());
                }
                objects.put(
                        action.machine(),
                        write(action, Objects.requireNonNull(objects.get(action.machine())), cluster, api));
            }
            return command.done();
        } catch (ApiException e) {
            if (e.code() / 100 == 4 && command.actions().size() == 1) {
                expectations.refused(command.actions().get(0).machine());
            }
            if (e.isConflict() || e.isNotFound()) {
                // Nothing was removed, so the record goes back to what it was, and the interval is not spent.
                stored.ifPresent(ours -> state.context()
                        .lastMove()
                        .ifPresentOrElse(
                                move -> live.records().store(cluster, MoveFormat.RECORDS, move, stored),
                                () -> live.records().delete(ours)));
                throw e;
            }
            if (e.isTransient() && stored.isEmpty()) {
                throw e;
            }
            // After a timeout the Machine may be going all the same, so the record stands.
            command.actions().forEach(action -> refusedUids.put(action.machine().uid(), true));
            command.actions().forEach(action -> holdInstead(action, objects, cluster, api));
            return command.done().map(unachieved -> DisruptionEvents.failed(command, e));
        }
    }

    /** A policy may forbid a change of owner. The Machine's hold must not be lost with it. */
    private void holdInstead(Action refusedAction, Map<Machine, JsonNode> objects, Cluster cluster, KubeApi api) {
        if (refusedAction instanceof Action.Detach detach
                && !detach.annotations().isEmpty()) {
            try {
                JsonNode object = Objects.requireNonNull(objects.get(detach.machine()));
                write(new Action.Annotate(detach.machine(), detach.annotations()), object, cluster, api);
            } catch (ApiException refusedToo) {
                // The first refusal is the one to report, and both writes are tried again.
            }
        }
    }

    /** The resourceVersion protects a Machine that has just been annotated to stay. Returns the Machine after a patch. */
    private JsonNode write(Action action, JsonNode object, Cluster cluster, KubeApi api) {

        Resource.Target target = target(action.machine(), cluster);
        if (action instanceof Action.Patch patch) {
            return api.mergePatch(target, MergePatch.guarded(patch.patch(object, cluster), object));
        }
        JsonNode last = ((Action.Delete) action)
                .patchBefore(object)
                .map(patch -> api.mergePatch(target, MergePatch.guarded(patch, object)))
                .orElse(object);
        api.delete(target, action.machine().uid(), Json.text(last.at("/metadata/resourceVersion")));
        return last;
    }

    private static Resource.Target target(Machine machine, Cluster cluster) {
        return cluster.version().resource("machines").at(machine.key());
    }
}
