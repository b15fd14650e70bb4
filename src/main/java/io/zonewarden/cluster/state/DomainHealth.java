package io.zonewarden.cluster.state;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The one judge of whether a Cluster's domains are out or well.
 *
 * <p>A domain fails when most of its Nodes are down while most of another domain's are up. Without that other domain,
 * the likelier cause is the Cluster's own API server or network. It is out from when two Nodes show that, for as long as
 * its {@link Outage} says.
 */
public final class DomainHealth {
    /**
     * Most of a domain's Nodes are down.
     *
     * @param since when most of them had gone down
     * @param dead the Machines of those Nodes, sorted by name
     * @param nodes how many Nodes it has
     */
    public record Failure(String domain, Instant since, List<Machine> dead, int nodes) {
        /** One Node is not a zone. */
        public boolean isLoneNode() {
            return dead.size() == 1;
        }

        public String describe() {
            return dead.size() + " of " + Text.count(nodes, "Node") + " not ready: "
                    + Text.list(dead.stream().map(Machine::name).toList());
        }
    }

    /** A domain that no needed Machine should go to. */
    public record Unfit(Instant since, boolean loneNode) {
        public String why() {
            return loneNode ? "has only a dead Node" : "is out";
        }
    }

    private final Map<String, List<Machine>> present;
    private final Map<String, List<Machine>> withLost;
    private final Map<String, Outage> outages;
    private final boolean blind;
    private final Instant now;

    /**
     * @param lost see {@link ClusterObjects#lost}
     * @param outages see {@link ClusterContext#outages}
     * @param unreachable the Machines' conditions are known to be out of date
     */
    public DomainHealth(
            List<Machine> machines, List<Machine> lost, Map<String, Outage> outages, boolean unreachable, Instant now) {
        this.now = now;
        this.outages = outages;
        this.blind = unreachable || mostlyUnseen(machines);
        this.present = byDomain(machines.stream());
        this.withLost = lost.isEmpty() ? present : byDomain(Stream.concat(machines.stream(), lost.stream()));
    }

    /** From the conditions of the Cluster's Machines, detached ones included. */
    public static DomainHealth of(ClusterState state) {
        return of(state.context(), state.machines(), state.objects().lost());
    }

    public static DomainHealth of(ClusterContext context, List<Machine> machines, List<Machine> lost) {
        return new DomainHealth(
                machines, lost, context.outages(), context.cluster().unreachable(), context.now());
    }

    /** A few Machines that Cluster API cannot inspect say nothing of the rest. A paused one's status is not kept up. */
    public static boolean mostlyUnseen(List<Machine> machines) {
        List<NodeStatus> nodes = machines.stream()
                .filter(machine -> !machine.deleting()
                        && !machine.paused()
                        && machine.node().registered())
                .map(Machine::node)
                .toList();
        return nodes.stream()
                                .filter(node -> node.state() == NodeStatus.State.UNSEEN)
                                .count()
                        * 2
                > nodes.size();
    }

    /** The Nodes cannot be seen, so there is no evidence either way. */
    public boolean blind() {
        return blind;
    }

    /** The domains that are out, and since when: by their Outages, or by Nodes that have been down for so long. */
    public Map<String, Instant> out(Duration atLeast) {
        Map<String, Instant> out = new TreeMap<>();
        failures(atLeast).stream()
                .filter(failure -> !failure.isLoneNode())
                .forEach(failure -> out.put(failure.domain(), failure.since()));
        outages.values().stream()
                .filter(Outage::isOut)
                .forEach(outage -> out.put(outage.domain(), outage.status().phaseSince()));
        return out;
    }

    /** The same at once, and with the domains whose only Node is dead and is not about to be repaired where it is. */
    public Map<String, Unfit> unfit() {
        Map<String, Unfit> unfit = new TreeMap<>();
        out(Duration.ZERO).forEach((domain, since) -> unfit.put(domain, new Unfit(since, false)));
        for (Failure failure : failures(Duration.ZERO)) {
            if (failure.dead().stream()
                    .anyMatch(machine ->
                            !machine.deleting() && nodesIn(failure.domain()).contains(machine))) {
                unfit.putIfAbsent(failure.domain(), new Unfit(failure.since(), true));
            }
        }
        return unfit;
    }

    /** Sorted by domain. */
    public List<Failure> failures(Duration atLeast) {
        return withLost.keySet().stream()
                .flatMap(domain -> failure(domain, atLeast).stream())
                .toList();
    }

    /** @param atLeast how long Nodes must have been down. One that was deleted is not coming back, and counts at once */
    public Optional<Failure> failure(String domain, Duration atLeast) {
        List<Machine> nodes = withLost.getOrDefault(domain, List.of());
        List<Machine> down = nodes.stream()
                .filter(machine ->
                        machine.isDownFor(atLeast, now) || machine.node().state() == NodeStatus.State.MISSING)
                .toList();
        if (blind || down.size() * 2 <= nodes.size() || !anyMostlyUp()) {
            return Optional.empty();
        }
        List<Instant> deaths =
                down.stream().map(machine -> machine.node().since()).sorted().toList();
        Optional<Instant> back = Optional.ofNullable(outages.get(domain))
                .filter(outage -> !outage.isOut())
                .flatMap(outage -> outage.status().back());
        if (back.filter(time -> deaths.get(deaths.size() - 1).isBefore(time)).isPresent()) {
            return Optional.empty();
        }
        Instant since = Collections.max(List.of(deaths.get(nodes.size() / 2), back.orElse(Instant.EPOCH)));
        return Optional.of(new Failure(
                domain,
                since,
                down.stream().sorted(Comparator.comparing(Machine::key)).toList(),
                nodes.size()));
    }

    /** Whether at least half of its Nodes, and at least one, have been up for so long. */
    public boolean wellFor(String domain, Duration atLeast) {
        long up = nodesIn(domain).stream()
                .filter(machine -> machine.works() && !machine.node().since().isAfter(now.minus(atLeast)))
                .count();
        return !blind && up > 0 && up * 2 >= nodesIn(domain).size();
    }

    /** Well for so long, and a Node has come up since then. That is more than some of the dead ones having been deleted. */
    public boolean backSince(String domain, Instant time, Duration atLeast) {
        return wellFor(domain, atLeast)
                && nodesIn(domain).stream()
                        .map(Machine::node)
                        .anyMatch(node -> node.up()
                                && !node.since().isBefore(time)
                                && !node.since().isAfter(now.minus(atLeast)));
    }

    public boolean anyMostlyUp() {
        return present.keySet().stream().anyMatch(this::mostlyUp);
    }

    public boolean mostlyUp(String domain) {
        return nodesIn(domain).stream().filter(Machine::works).count() * 2
                > nodesIn(domain).size();
    }

    public boolean mostlyDown(String domain) {
        return nodesIn(domain).stream().filter(machine -> machine.node().down()).count() * 2
                > nodesIn(domain).size();
    }

    private List<Machine> nodesIn(String domain) {
        return present.getOrDefault(domain, List.of());
    }

    private Map<String, List<Machine>> byDomain(Stream<Machine> machines) {
        Map<String, List<Machine>> byDomain = new TreeMap<>();
        machines.filter(machine -> !machine.zone().isEmpty() && !machine.paused())
                .collect(groupingBy(Machine::zone))
                .forEach((domain, its) -> byDomain.put(domain, evidence(its)));
        return byDomain;
    }

    /** A Node that died before a working Machine was created in its domain says nothing of that domain now. */
    private List<Machine> evidence(List<Machine> machines) {
        // A move or a restore creates Machines anew, and their Nodes are then the older of the two.
        Instant lastLaunch = machines.stream()
                .filter(Machine::works)
                .map(machine -> Collections.min(
                        List.of(machine.created(), machine.node().since())))
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return machines.stream()
                .filter(machine -> machine.isDead(now)
                        ? !machine.node().since().isBefore(lastLaunch)
                        : machine.node().up() && !machine.deleting())
                .toList();
    }
}
