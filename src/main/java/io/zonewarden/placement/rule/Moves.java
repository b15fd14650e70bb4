package io.zonewarden.placement.rule;

import io.zonewarden.capi.Machine;
import io.zonewarden.policy.Mode;
import io.zonewarden.text.Text;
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
 * touched just now is for {@link Restraints} to say.
 */
public final class Moves {
    private final Terms terms;
    private final Instant now;
    private final Census census;
    private final Set<String> troubled;
    private final Map<String, List<Machine>> movable = new TreeMap<>();

    public Moves(Terms terms, Collection<Machine> machines, Instant now) {
        this.terms = terms;
        this.now = now;
        this.census = Census.of(machines);
        this.troubled = troubled(terms, machines);
        machines.stream()
                .filter(Moves::isMovable)
                .forEach(machine -> movable.computeIfAbsent(Group.of(machine).pool(), pool -> new ArrayList<>())
                        .add(machine));
    }

    /** Every helpful move in one Cluster, pool by pool, each supposing that those before it were made. */
    public static List<Move> plan(Terms terms, Collection<Machine> machines, Instant now) {
        Moves moves = new Moves(terms, machines, now);
        List<Move> plan = new ArrayList<>();
        // A move can free a capped domain for an earlier pool, so every move starts from the first.
        for (List<Move> next = moves.next(); !next.isEmpty(); next = moves.next()) {
            plan.add(next.get(0));
            moves.suppose(next.get(0));
        }
        return plan;
    }

    /** The best move of each pool that has one, by pool name. */
    public List<Move> next() {
        return movable.keySet().stream().flatMap(pool -> best(pool).stream()).toList();
    }

    /** Whether a worker could be sent to the domain: it is published, open and healthy. */
    public boolean welcomes(String pool, String domain) {
        return terms.domainsFor(pool).contains(domain)
                && !terms.cordoned(domain)
                && !terms.full(pool, domain, census.workersIn(domain))
                && !troubled.contains(domain);
    }

    private Optional<Move> best(String pool) {
        Set<String> tried = new HashSet<>();
        List<Machine> victims = movable.getOrDefault(pool, List.of()).stream()
                .sorted(Removal.order(terms, census, false))
                .toList();
        for (Machine victim : victims) {
            Optional<Move> move = tried.add(victim.domain()) ? moveOf(victim) : Optional.empty();
            if (move.isPresent()) {
                return move;
            }
        }
        return Optional.empty();
    }

    private Optional<Move> moveOf(Machine victim) {
        Group group = Group.of(victim);
        Load source = Removal.loadWithout(terms, census, victim);
        census.remove(victim);
        Choice choice = new PlacementRule(terms, group, List.of(census), now).choose();
        census.add(victim);
        if (!(choice instanceof Choice.Placed placed) || troubled.contains(placed.domain())) {
            return Optional.empty();
        }
        String to = placed.domain();
        Load target = new Load(census.inPool(group.pool(), to), terms.weight(group.pool(), to));
        if (target.compareTo(source) >= 0) {
            return Optional.empty();
        }
        String reason = to + " has " + target + ", and " + victim.domain() + " would still have " + source + " (pool "
                + counts(group.pool()) + ")";
        return Optional.of(new Move(victim, group.pool(), victim.domain(), to, Text.printable(reason)));
    }

    private void suppose(Move move) {
        Machine victim = move.machine();
        census.remove(victim);
        census.add(Group.of(victim), move.to(), new Age(now, victim.key().name()));
        movable.getOrDefault(move.pool(), new ArrayList<>()).remove(victim);
    }

    private String counts(String pool) {
        Set<String> domains = new TreeSet<>(terms.domainsFor(pool));
        domains.addAll(census.spread(pool).keySet());
        domains.remove("");
        return domains.stream()
                .map(domain -> domain + "=" + new Load(census.inPool(pool, domain), terms.weight(pool, domain)))
                .collect(Collectors.joining(" "));
    }

    /** Nobody knows where a Machine without a domain runs, so nobody can say that moving it helps. */
    private static boolean isMovable(Machine machine) {
        return machine.role() == Machine.Role.WORKER
                && machine.owner()
                        .filter(owner -> owner.kind().equals("MachineSet"))
                        .isPresent()
                && !machine.domain().isEmpty()
                && !machine.deleting()
                && !machine.paused()
                && !Removal.stays(machine)
                && !Mode.parse(machine.annotation("zonewarden.io/mode")).equals(Optional.of(Mode.OFF));
    }

    /** A domain on trial counts: a working Machine is too much to stake on it. */
    private static Set<String> troubled(Terms terms, Collection<Machine> machines) {
        Set<String> troubled = new HashSet<>();
        terms.backOffs().forEach(backOff -> troubled.add(backOff.domain()));
        machines.stream()
                .filter(machine -> !machine.deleting() && !machine.healthy())
                .filter(machine -> machine.health().hasNode()
                        || machine.health().failed()
                        || machine.health().checkFailed())
                .forEach(machine -> troubled.add(machine.domain()));
        return troubled;
    }
}
