package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineHealth;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.placement.rule.WeightedCount;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Finds the workers whose replacement would even out their pool. A move helps only if the replacement lands in a domain
 * whose n/w is strictly below the (n-1)/w of the one that it leaves; any looser rule oscillates. Whether a pool may be
 * touched just now is for {@link EligibilityCheck} to say.
 */
public final class RebalanceMoves {
    private final PlacementConstraints constraints;
    private final Instant now;
    private final MachineCounts counts;
    private final Set<String> sick;
    private final Map<String, List<Machine>> movable = new TreeMap<>();

    public RebalanceMoves(PlacementConstraints constraints, Collection<Machine> machines, Instant now) {
        this.constraints = constraints;
        this.now = now;
        this.counts = MachineCounts.of(machines);
        this.sick = machines.stream()
                .filter(RebalanceMoves::isBadSign)
                .map(Machine::zone)
                .collect(Collectors.toSet());
        machines.stream()
                .filter(this::isMovable)
                .forEach(machine -> movable.computeIfAbsent(
                                SpreadGroup.of(machine).pool(), pool -> new ArrayList<>())
                        .add(machine));
    }

    /** Every helpful move in one Cluster, pool by pool, each supposing that those before it were made. */
    public static List<RebalanceMove> plan(
            PlacementConstraints constraints, Collection<Machine> machines, Instant now) {
        RebalanceMoves moves = new RebalanceMoves(constraints, machines, now);
        List<RebalanceMove> plan = new ArrayList<>();
        // A move can free a capped domain for an earlier pool, so every move starts from the first.
        for (List<RebalanceMove> next = moves.next(); !next.isEmpty(); next = moves.next()) {
            plan.add(next.get(0));
            moves.suppose(next.get(0));
        }
        return plan;
    }

    /** The best move of each pool that has one, by pool name. */
    public List<RebalanceMove> next() {
        return movable.keySet().stream().flatMap(pool -> best(pool).stream()).toList();
    }

    /** Whether a worker could be sent to the domain: it is published, open and healthy. */
    public boolean welcomes(String pool, String domain) {
        return constraints.domainsFor(pool).contains(domain)
                && !constraints.cordoned(domain)
                && !constraints.full(pool, domain, counts.workersIn(domain))
                && !troubled(pool, domain);
    }

    /** Whether the Machine's replacement would be placed in a domain that welcomes it. */
    public boolean hasTarget(Machine machine) {
        return new PlacementRule(constraints, SpreadGroup.of(machine), List.of(counts), now).choose()
                        instanceof Choice.Placed placed
                && welcomes(machine.pool(), placed.domain());
    }

    private Optional<RebalanceMove> best(String pool) {
        Set<String> tried = new HashSet<>();
        List<Machine> victims = movable.getOrDefault(pool, List.of()).stream()
                .sorted(order(pool))
                .toList();
        for (Machine victim : victims) {
            Optional<RebalanceMove> move = tried.add(victim.zone()) ? moveOf(victim) : Optional.empty();
            if (move.isPresent()) {
                return move;
            }
        }
        return Optional.empty();
    }

    private Optional<RebalanceMove> moveOf(Machine victim) {
        SpreadGroup group = SpreadGroup.of(victim);
        WeightedCount source = order(group.pool()).loadWithout(victim);
        counts.remove(victim);
        Choice choice = new PlacementRule(constraints, group, List.of(counts), now).choose();
        counts.add(victim);
        if (!(choice instanceof Choice.Placed placed) || troubled(group.pool(), placed.domain())) {
            return Optional.empty();
        }
        String to = placed.domain();
        WeightedCount target = new WeightedCount(counts.inPool(group.pool(), to), constraints.weight(group.pool(), to));
        if (target.compareTo(source) >= 0) {
            return Optional.empty();
        }
        String reason = to + " has " + target + ", and " + victim.zone() + " would still have " + source + " (pool "
                + counts(group.pool()) + ")";
        return Optional.of(new RebalanceMove(victim, group.pool(), victim.zone(), to, Text.printable(reason)));
    }

    private void suppose(RebalanceMove move) {
        Machine victim = move.machine();
        counts.remove(victim);
        counts.add(SpreadGroup.of(victim), move.to(), new CreationOrder(now, victim.name()));
        movable.getOrDefault(move.pool(), new ArrayList<>()).remove(victim);
    }

    private String counts(String pool) {
        Set<String> domains = new TreeSet<>(constraints.domainsFor(pool));
        domains.addAll(counts.spread(pool).keySet());
        domains.remove("");
        return domains.stream()
                .map(domain ->
                        domain + "=" + new WeightedCount(counts.inPool(pool, domain), constraints.weight(pool, domain)))
                .collect(Collectors.joining(" "));
    }

    /** A domain on trial is not. A move there creates the replacement first, and so stakes nothing. */
    private boolean troubled(String pool, String domain) {
        return sick.contains(domain) || constraints.isOut(domain) || constraints.isBackedOff(pool, domain, now);
    }

    /** A Machine that has no domain moves only if the policy asks, and if its zone is known. */
    private boolean isMovable(Machine machine) {
        return machine.role() == Machine.Role.WORKER
                && !machine.deleting()
                && !(EligibilityCheck.ofMachine(machine) instanceof Eligibility.Blocked)
                && !(constraints.policy().surge().includeUnassigned() ? machine.zone() : machine.domain()).isEmpty()
                && !constraints.policy().domain(machine.zone()).drain()
                && !constraints.justVanished(machine.zone());
    }

    private VictimOrder order(String pool) {
        return new VictimOrder(constraints, counts, new SpreadGroup(pool, ""), false);
    }

    /**
     * A sick Machine is less than an outage, but enough not to move a working one to its domain. A detached one may be
     * given back, so its domain has not the room that it seems to have.
     */
    private static boolean isBadSign(Machine machine) {
        MachineHealth health = machine.health();
        boolean sick = !MoveBlockers.isSound(machine) && (health.hasNode() || health.failed() || health.checkFailed());
        return !machine.deleting() && (sick || machine.detached());
    }
}
