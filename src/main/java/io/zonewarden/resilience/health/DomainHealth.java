package io.zonewarden.resilience.health;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The one judge of whether a Cluster's domains are out or well.
 *
 * <p>A domain is out when most of its Nodes are down while most of another domain's are up. Without that other domain,
 * the likelier cause is the Cluster's own API server or network, and nothing that we could do would help.
 */
public final class DomainHealth {
    /**
     * A domain that is out.
     *
     * @param since when most of its Nodes had gone down
     * @param dead the Machines of those Nodes, sorted by name
     * @param nodes how many Nodes it has
     */
    public record Outage(String domain, Instant since, List<String> dead, int nodes) {
        public String describe() {
            return dead.size() + " of " + Text.count(nodes, "Node") + " not ready: " + Text.list(dead);
        }
    }

    private final Map<String, List<Machine>> withNodes = new TreeMap<>();
    private final boolean blind;
    private final Instant now;

    /** @param unreachable the Machines' conditions are known to be out of date */
    DomainHealth(List<Machine> machines, boolean unreachable, Instant now) {
        this.now = now;
        this.blind = unreachable
                || machines.stream()
                        .anyMatch(
                                machine -> !machine.deleting() && machine.node().state() == NodeStatus.State.UNSEEN);
        machines.stream()
                .filter(machine -> !machine.zone().isEmpty())
                .collect(groupingBy(Machine::zone))
                .forEach((domain, its) -> withNodes.put(domain, evidence(its)));
    }

    /** From the conditions of the Cluster's Machines, detached ones included. */
    public static DomainHealth of(ClusterState state) {
        return new DomainHealth(state.machines(), state.cluster().unreachable(), state.now());
    }

    static DomainHealth of(Cluster cluster, List<Machine> machines, NodeObservation observation, Instant now) {
        return new DomainHealth(
                machines.stream().map(observation::applyTo).toList(),
                cluster.unreachable() && !(observation instanceof NodeObservation.Listed),
                now);
    }

    /** The Nodes cannot be seen, so no domain is known to be out or well. */
    public boolean blind() {
        return blind;
    }

    /** The domains that have been out for so long, sorted by name. */
    public List<Outage> outages(Duration atLeast) {
        return withNodes.keySet().stream()
                .flatMap(domain -> outage(domain, atLeast).stream())
                .toList();
    }

    public Optional<Outage> outage(String domain, Duration atLeast) {
        List<Machine> nodes = nodesIn(domain);
        List<Machine> down = nodes.stream()
                .filter(machine ->
                        machine.node().down() && !machine.node().since().isAfter(now.minus(atLeast)))
                .toList();
        if (blind
                || down.size() * 2 <= nodes.size()
                || withNodes.keySet().stream().noneMatch(this::mostlyUp)) {
            return Optional.empty();
        }
        Instant since = down.stream()
                .map(machine -> machine.node().since())
                .sorted()
                .toList()
                .get(nodes.size() / 2);
        return Optional.of(new Outage(
                domain, since, down.stream().map(Machine::name).sorted().toList(), nodes.size()));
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
        return wellFor(domain, atLeast) && cameUpSince(domain, time);
    }

    boolean mostlyUp(String domain) {
        return nodesIn(domain).stream().filter(Machine::works).count() * 2
                > nodesIn(domain).size();
    }

    boolean mostlyDown(String domain) {
        return nodesIn(domain).stream().filter(machine -> machine.node().down()).count() * 2
                > nodesIn(domain).size();
    }

    boolean recoveredSince(String domain, Instant time) {
        return mostlyUp(domain) && cameUpSince(domain, time);
    }

    private boolean cameUpSince(String domain, Instant time) {
        return nodesIn(domain).stream()
                .map(Machine::node)
                .anyMatch(node -> node.up() && !node.since().isBefore(time));
    }

    private List<Machine> nodesIn(String domain) {
        return withNodes.getOrDefault(domain, List.of());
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
