package io.zonewarden.resilience.survey;

import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds a Cluster's risks from where its Machines are. Back-offs play no part, as those pass.
 *
 * @param enforced whether placement heeds the policy's cordons and caps, which it does not in Audit mode or when off
 */
record Risks(
        PlacementConstraints constraints,
        MachineCounts counts,
        Quorum quorum,
        List<SurveyedPool> pools,
        boolean enforced) {
    private static final String PLACE_THEM = "roll out with placement on";

    /** Worst first. */
    List<Risk> find() {
        List<Risk> risks = new ArrayList<>(ofControlPlane());
        pools.stream()
                .filter(SurveyedPool::inOneDomain)
                .sorted(Comparator.comparing(SurveyedPool::size).reversed())
                .map(this::inOneDomain)
                .forEach(risks::add);
        if (enforced) {
            constraints.cluster().domainNames().forEach(domain -> noRoom(domain).ifPresent(risks::add));
        }
        unknownDomains().ifPresent(risks::add);
        return List.copyOf(risks);
    }

    private List<Risk> ofControlPlane() {

        int members = quorum.members();
        if (members == 1) {
            String domain = quorum.spread().keySet().iterator().next();
            return List.of(new Risk(
                    Risk.Kind.SINGLE_CONTROL_PLANE,
                    domain,
                    quorum.apiServers().isEmpty() ? "the only control plane Machine" : "the only member of etcd",
                    "scale it to 3"));
        }
        List<Risk> risks = new ArrayList<>();
        for (String domain : quorum.dependsOn()) {
            risks.add(
                    quorum.losesMajorityWith(domain)
                            ? new Risk(
                                    Risk.Kind.QUORUM,
                                    domain,
                                    (quorum.apiServers().isEmpty() ? "quorum: " : "etcd: ") + quorum.leftWithout(domain)
                                            + " of " + members + " would be left",
                                    quorumRemedy(members, domain))
                            : new Risk(
                                    Risk.Kind.NO_API_SERVER, domain, "every API server", "run one in another domain"));
        }
        return risks;
    }

    private String quorumRemedy(int members, String domain) {
        if (!quorum.dead().isEmpty()) {
            return "replace the dead member in "
                    + Text.list(List.copyOf(quorum.dead().keySet()));
        }
        if (constraints.domainsFor(SpreadGroup.CONTROL_PLANE).size() < 3) {
            return "give control planes 3 domains";
        }
        // Two members, or four in three domains, lose their majority however they are spread.
        return members % 2 == 0 && members <= 4
                ? quorum.apiServers().isEmpty() ? "run 3 or 5 control plane Machines" : "run 3 or 5 members of etcd"
                : "replace a member in " + domain;
    }

    private Risk inOneDomain(SurveyedPool pool) {
        return new Risk(
                Risk.Kind.POOL_IN_ONE_DOMAIN,
                pool.domains().get(0),
                pool.shareIn(pool.domains().get(0)).describe(),
                spreadRemedy(pool));
    }

    private String spreadRemedy(SurveyedPool pool) {
        if (pool.size() == 1) {
            return "scale it to 2, in 2 domains";
        }
        if (!SpreadGroup.isPlacedByUs(pool.key())
                || constraints.domainsFor(pool.key()).size() < 2) {
            return "give it a second domain";
        }
        if (pool.pinned()) {
            return pool.key().startsWith("ZonalPool/") ? "give it a second domain" : "unpin it, or use a ZonalPool";
        }
        return constraints.openFor(pool.key()).size() < 2 ? "uncordon a domain, then roll out" : PLACE_THEM;
    }

    /** Fits the lost domain's workers into the room that cordons and caps leave, the pools with least choice first. */
    private Optional<Risk> noRoom(String lost) {
        PlacementConstraints rest = constraints.without(lost);
        Map<String, Integer> room = new HashMap<>();
        rest.cluster().domainNames().forEach(domain -> room.put(domain, roomIn(domain)));
        Set<String> closed = new TreeSet<>();
        int stranded = 0;
        for (SurveyedPool pool : replacedElsewhere(rest)) {
            int left = pool.in(lost);
            for (String domain : rest.domainsFor(pool.key())) {
                int taken = Math.min(left, room.getOrDefault(domain, 0));
                room.merge(domain, -taken, Integer::sum);
                left -= taken;
            }
            if (left > 0) {
                stranded += left;
                closed.addAll(rest.domainsFor(pool.key()));
            }
        }
        if (stranded == 0) {
            return Optional.empty();
        }
        String remedy = closed.stream()
                .filter(domain -> !constraints.cordoned(domain))
                .findFirst()
                .map(capped -> "raise maxMachines of " + capped)
                .orElseGet(() -> "uncordon " + closed.iterator().next());
        return Optional.of(
                new Risk(Risk.Kind.NO_ROOM, lost, "no room to replace " + Text.count(stranded, "worker"), remedy));
    }

    /** A pool in one domain has a risk of its own, and one with no other domain is not held back by the policy. */
    private List<SurveyedPool> replacedElsewhere(PlacementConstraints rest) {
        return pools.stream()
                .filter(pool -> SpreadGroup.isPlacedByUs(pool.key()) && !pool.inOneDomain())
                .filter(pool -> !rest.domainsFor(pool.key()).isEmpty())
                .sorted(Comparator.comparing(pool -> rest.domainsFor(pool.key()).size()))
                .toList();
    }

    private int roomIn(String domain) {
        return constraints.cordoned(domain)
                ? 0
                : Math.max(0, constraints.policy().domain(domain).maxMachines() - counts.workersIn(domain));
    }

    private Optional<Risk> unknownDomains() {
        List<SurveyedPool> all = Stream.concat(
                        Stream.of(new SurveyedPool(SpreadGroup.CONTROL_PLANE, quorum.spread(), false)), pools.stream())
                .toList();
        int unknown = all.stream().mapToInt(pool -> pool.in("")).sum();
        if (unknown == 0) {
            return Optional.empty();
        }
        int machines = all.stream().mapToInt(SurveyedPool::size).sum();
        return Optional.of(new Risk(
                Risk.Kind.UNKNOWN_DOMAINS,
                "",
                unknown + " of " + Text.count(machines, "Machine") + " in no known domain",
                constraints.cluster().domains().isEmpty() ? "give the Cluster failure domains" : PLACE_THEM));
    }
}
