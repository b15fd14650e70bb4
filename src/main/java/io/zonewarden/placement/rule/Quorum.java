package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Whether a control plane still works when a domain is lost. etcd must keep its majority, and one API server is enough.
 *
 * @param spread etcd's members by domain; "" for those whose zone is unknown. Unless some Machines are labelled as such, they are the control plane's
 * @param dead those of them that have failed, or whose Nodes are down. They are members still, and have no vote
 * @param apiServers the domains of the living control plane Machines, where etcd has Machines of its own; else empty
 */
public record Quorum(Map<String, Integer> spread, Map<String, Integer> dead, Set<String> apiServers) {
    public static Quorum of(List<Machine> machines) {
        List<Machine> present =
                machines.stream().filter(machine -> !machine.deleting()).toList();
        boolean labelled = present.stream().anyMatch(Machine::etcd);
        Map<String, Integer> spread = new TreeMap<>();
        Map<String, Integer> dead = new TreeMap<>();
        Set<String> apiServers = new TreeSet<>();
        for (Machine machine : present) {
            boolean isDead = machine.node().down() || machine.health().failed();
            if (labelled ? machine.etcd() : machine.controlPlane()) {
                spread.merge(machine.zone(), 1, Integer::sum);
                if (isDead) {
                    dead.merge(machine.zone(), 1, Integer::sum);
                }
            }
            if (labelled && machine.controlPlane() && !isDead) {
                apiServers.add(machine.zone());
            }
        }
        return new Quorum(spread, dead, apiServers);
    }

    public boolean losesEveryApiServerWith(String domain) {
        return apiServers.equals(Set.of(domain));
    }

    public boolean losesMajorityWith(String domain) {
        return leftWithout(domain) <= members() / 2;
    }

    public int members() {
        return spread.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** The living members in other domains. */
    public int leftWithout(String domain) {
        return spread.keySet().stream()
                .filter(other -> !other.equals(domain))
                .mapToInt(this::livingIn)
                .sum();
    }

    public boolean lostWith(String domain) {
        return losesMajorityWith(domain) || losesEveryApiServerWith(domain);
    }

    /** Machines whose zone is unknown could be in any domain, so this supposes that they are lost with it. */
    public boolean mayBeLostWith(String domain) {
        return leftWithout(domain) - livingIn("") <= members() / 2;
    }

    public int unknown() {
        return spread.getOrDefault("", 0);
    }

    /** The domains whose loss would leave no majority, or no API server. */
    public List<String> dependsOn() {
        return Stream.concat(spread.keySet().stream(), apiServers.stream())
                .distinct()
                .sorted()
                .filter(domain -> !domain.isEmpty() && lostWith(domain))
                .toList();
    }

    public boolean survivesAnyLoss() {
        return dependsOn().isEmpty() && unknown() == 0;
    }

    private int livingIn(String domain) {
        return spread.getOrDefault(domain, 0) - dead.getOrDefault(domain, 0);
    }
}
