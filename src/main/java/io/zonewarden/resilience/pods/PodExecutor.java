package io.zonewarden.resilience.pods;

import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.WorkloadName;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The only code of the service that writes to a workload cluster. Every write is conditional. */
final class PodExecutor {
    /** A controller manager creates about twenty pods a second, so more in one pass would only age its evidence. */
    private static final int MAX_REMOVALS = 500;

    private final List<PodPlanner.NodeEdit> edited = new ArrayList<>();
    private final List<PodRemoval> removed = new ArrayList<>();
    private final Set<String> refusals = new TreeSet<>();
    private final KubeApi api;
    private boolean timedOut;

    PodExecutor(KubeApi api) {
        this.api = api;
    }

    /** The pods of a Node that could not be changed stay: it may have come back, or may take them again. */
    void execute(List<PodPlanner.NodeEdit> edits, List<PodRemoval> removals) {
        Set<String> unchanged = new HashSet<>();
        for (PodPlanner.NodeEdit edit : edits) {

            if (attempt("change a Node", "patch nodes", () -> edit.node().change(api, edit.wanted()))) {
                edited.add(edit);
            } else {
                unchanged.add(edit.node().name());
            }
        }
        for (PodRemoval removal : inTurns(removals)) {
            if (removed.size() < MAX_REMOVALS
                    && !unchanged.contains(removal.pod().node())
                    && attempt("remove a pod", "delete or evict pods", () -> remove(removal))) {
                removed.add(removal);
            }
        }
    }

    List<PodEvents.Told> done() {
        return PodEvents.done(edited, removed);
    }

    Set<String> refusals() {
        return refusals;
    }

    /** Every workload's first pod goes before any workload's second. */
    private static List<PodRemoval> inTurns(List<PodRemoval> removals) {
        Map<WorkloadName, Integer> counts = new HashMap<>();
        Map<Integer, List<PodRemoval>> turns = new TreeMap<>();
        removals.forEach(removal -> turns.computeIfAbsent(
                        counts.merge(removal.pod().workload(), 1, Integer::sum), first -> new ArrayList<>())
                .add(removal));
        return turns.values().stream().flatMap(List::stream).toList();
    }

    private void remove(PodRemoval removal) {
        Pod pod = removal.pod();
        switch (removal.way()) {
            case DELETE -> api.delete(Resource.PODS.at(pod.key()), pod.uid(), "");
            case FORCE_DELETE -> api.forceDelete(Resource.PODS.at(pod.key()), pod.uid());
            case EVICT -> api.evict(pod.key(), pod.uid());
            case EVICT_UNREADY -> evictUnready(pod);
        }
    }

    /** The version makes sure that it is still not Ready. */
    private void evictUnready(Pod pod) {
        try {
            api.evict(pod.key(), pod.uid());
        } catch (ApiException e) {
            if (e.code() != 429) {
                throw e;
            }
            api.delete(Resource.PODS.at(pod.key()), pod.uid(), pod.resourceVersion());
        }
    }

    /** A conflict, a missing object or a spent budget is no failure: the next pass decides again. */
    private boolean attempt(String what, String permission, Runnable write) {
        if (timedOut) {
            return false;
        }
        try {
            write.run();
            return true;
        } catch (ApiException e) {
            timedOut = e.code() == 0;
            if (!e.isConflict() && !e.isNotFound() && e.code() != 429) {
                refusals.add(
                        WorkloadUnreachableException.of(what, permission, e).getMessage());
            }
            return false;
        }
    }
}
