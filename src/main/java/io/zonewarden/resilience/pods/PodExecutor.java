package io.zonewarden.resilience.pods;

import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.WorkloadName;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;

/** The only code of the service that writes to a workload cluster. Every write is conditional. */
final class PodExecutor {
    /** A controller manager creates about twenty pods a second, so more in one pass would only age its evidence. */
    private static final int MAX_REMOVALS = 500;

    /** One after the other, a large cluster's writes would spend the visit's time on round trips. */
    private static final int MAX_AT_ONCE = 4;

    private static final int WRITES_FOR_A_THREAD = 50;

    private final List<PodPlanner.NodeEdit> edited = new ArrayList<>();
    private final List<PodRemoval> removed = new ArrayList<>();
    private final Set<String> refusals = new ConcurrentSkipListSet<>();
    private final Semaphore removalsLeft = new Semaphore(MAX_REMOVALS);
    private final KubeApi api;
    private volatile boolean timedOut;

    PodExecutor(KubeApi api) {
        this.api = api;
    }

    /** The pods of a Node that could not be changed stay: it may have come back, or may take them again. */
    void execute(List<PodPlanner.NodeEdit> edits, List<PodRemoval> removals) {
        Set<String> unchanged = new HashSet<>();
        edits.forEach(edit -> unchanged.add(edit.node().name()));
        edited.addAll(written(
                edits,
                edit -> attempt(
                        "change a Node", "patch nodes", () -> edit.node().change(api, edit.wanted()))));
        edited.forEach(edit -> unchanged.remove(edit.node().name()));
        removed.addAll(written(
                inTurns(removals), removal -> !unchanged.contains(removal.pod().node()) && tryToRemove(removal)));
    }

    List<PodEvents.Told> done() {
        return PodEvents.done(edited, removed);
    }

    Set<String> refusals() {
        return refusals;
    }

    private static <T> List<T> written(List<T> writes, Predicate<T> attempt) {
        int atOnce = Math.min(MAX_AT_ONCE, 1 + writes.size() / WRITES_FOR_A_THREAD);
        return Threads.inParallel(
                        "workload-writes",
                        atOnce,
                        writes,
                        write -> Optional.of(write).filter(attempt))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private boolean tryToRemove(PodRemoval removal) {
        if (!removalsLeft.tryAcquire()) {
            return false;
        }
        boolean done = attempt("remove a pod", "delete or evict pods", () -> remove(removal));
        if (!done) {
            removalsLeft.release();
        }
        return done;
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
            if (e.code() == 0) {
                timedOut = true;
            }
            if (!e.isConflict() && !e.isNotFound() && e.code() != 429) {
                refusals.add(
                        WorkloadUnreachableException.of(what, permission, e).getMessage());
            }
            return false;
        }
    }
}
