package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * One Cluster's Machines, counted by group and domain as they come and go, so that a decision's cost does not grow
 * with their number. Machines whose zone is unknown are counted under "". Not thread-safe.
 */
public final class MachineCounts {
    private final Map<String, Map<String, NavigableSet<CreationOrder>>> pools = new HashMap<>();
    private final Map<SpreadGroup, Map<String, Integer>> revisions = new HashMap<>();
    private final Map<String, Integer> totals = new HashMap<>();

    public static MachineCounts of(Collection<Machine> machines) {
        MachineCounts counts = new MachineCounts();
        machines.forEach(counts::add);
        return counts;
    }

    /** A Machine that is detached or being deleted does not count. */
    public void add(Machine machine) {
        if (!machine.deleting() && !machine.detached()) {
            add(SpreadGroup.of(machine), machine);
        }
    }

    public void remove(Machine machine) {
        if (!machine.deleting() && !machine.detached()) {
            remove(SpreadGroup.of(machine), machine);
        }
    }

    /** Counts it as a member of this group, whatever it is now. */
    public void add(SpreadGroup group, Machine machine) {
        add(group, machine.zone(), age(machine));
    }

    public void remove(SpreadGroup group, Machine machine) {
        remove(group, machine.zone(), age(machine));
    }

    public void add(SpreadGroup group, String domain, CreationOrder age) {
        if (pools.computeIfAbsent(group.pool(), pool -> new HashMap<>())
                .computeIfAbsent(domain, name -> new TreeSet<>())
                .add(age)) {
            count(group, domain, 1);
        }
    }

    public void remove(SpreadGroup group, String domain, CreationOrder age) {
        Map<String, NavigableSet<CreationOrder>> pool = pools.get(group.pool());
        NavigableSet<CreationOrder> members = pool == null ? null : pool.get(domain);
        if (pool == null || members == null || !members.remove(age)) {
            return;
        }
        count(group, domain, -1);
        if (members.isEmpty()) {
            pool.remove(domain);
        }
        if (pool.isEmpty()) {
            pools.remove(group.pool());
        }
    }

    public boolean isEmpty() {
        return pools.isEmpty();
    }

    public Set<String> pools() {
        return new TreeSet<>(pools.keySet());
    }

    /** A pool's Machines by domain. */
    public Map<String, Integer> spread(String pool) {
        Map<String, Integer> spread = new TreeMap<>();
        pools.getOrDefault(pool, Map.of()).forEach((domain, members) -> spread.put(domain, members.size()));
        return spread;
    }

    public int inRevision(SpreadGroup group, String domain) {
        return revisions.getOrDefault(group, Map.of()).getOrDefault(domain, 0);
    }

    public int inPool(String pool, String domain) {
        return members(pool, domain).map(Set::size).orElse(0);
    }

    public int inPool(String pool) {
        return pools.getOrDefault(pool, Map.of()).values().stream()
                .mapToInt(Set::size)
                .sum();
    }

    public int inCluster(String domain) {
        return totals.getOrDefault(domain, 0);
    }

    public int workersIn(String domain) {
        return inCluster(domain) - inPool(SpreadGroup.CONTROL_PLANE, domain);
    }

    Stream<CreationOrder> oldest(String pool, String domain) {
        return members(pool, domain).map(NavigableSet::first).stream();
    }

    boolean anyCreatedSince(String domain, Instant since) {
        return pools.keySet().stream()
                .flatMap(pool -> members(pool, domain).stream())
                .anyMatch(members -> !members.last().created().isBefore(since));
    }

    private Optional<NavigableSet<CreationOrder>> members(String pool, String domain) {
        return Optional.ofNullable(pools.getOrDefault(pool, Map.of()).get(domain));
    }

    private void count(SpreadGroup group, String domain, int change) {
        Map<String, Integer> revision = revisions.computeIfAbsent(group, absent -> new HashMap<>());
        for (Map<String, Integer> counts : List.of(revision, totals)) {
            counts.merge(domain, change, Integer::sum);
            counts.remove(domain, 0);
        }
        if (revision.isEmpty()) {
            revisions.remove(group);
        }
    }

    private static CreationOrder age(Machine machine) {
        return new CreationOrder(machine.created(), machine.name());
    }
}
