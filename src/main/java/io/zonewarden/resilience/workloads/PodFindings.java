package io.zonewarden.resilience.workloads;

import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The leader's latest look at each workload cluster whose pods it looks after, for the Outages to tell. */
public final class PodFindings {
    /**
     * @param notLookedAfter why there was no look, or ""
     * @param affected by the domain that is out
     * @param steps what was lately done about each
     */
    public record Look(
            String notLookedAfter,
            Map<String, List<WorkloadImpact.Affected>> affected,
            Map<String, List<OutageStatus.Step>> steps) {}

    private final Map<Key, Look> looks = new ConcurrentHashMap<>();
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();

    public Optional<Look> of(Key cluster) {
        return Optional.ofNullable(looks.get(cluster));
    }

    public void put(Key cluster, Look look) {
        if (!look.equals(looks.put(cluster, look))) {
            listeners.forEach(listener -> listener.accept(cluster));
        }
    }

    public void forget(Key cluster) {
        looks.remove(cluster);
    }

    public void clear() {
        looks.clear();
    }

    public void listen(Consumer<Key> listener) {
        listeners.add(listener);
    }
}
