package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.PoolOrigin;
import io.zonewarden.cluster.records.VanishedDomain;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Everything but the counts that decides where a Cluster's next Machine may go.
 *
 * @param out the domains whose Nodes are dead
 * @param restoring by pool, a worker that is being moved back to a domain which lost one
 * @param poolDomains the only domains of each pool that names its own
 * @param gone the domains that have been unpublished for long enough to count as removed
 * @param origins as recorded, by pool
 */
public record PlacementConstraints(
        Cluster cluster,
        PlacementPolicy policy,
        List<BackOff> backOffs,
        Map<String, DomainHealth.Unfit> out,
        Map<String, Machine> restoring,
        Map<String, List<String>> poolDomains,
        Set<String> gone,
        Map<String, PoolOrigin> origins) {

    /** By the Cluster's records alone. */
    public static PlacementConstraints of(ClusterContext context) {
        return of(context, List.of(), List.of());
    }

    /** By its Machines too, so that a domain is avoided before its Outage is stored. */
    public static PlacementConstraints of(ClusterContext context, List<Machine> machines, List<Machine> lost) {
        Map<String, Machine> restoring = new HashMap<>();
        machines.stream()
                .filter(machine -> machine.isReady()
                        && Detachment.of(machine)
                                .filter(move -> !move.to().isEmpty())
                                .isPresent())
                .forEach(machine -> restoring.put(machine.pool(), machine));
        // A domain that no record names has only just vanished.
        Set<String> gone = new HashSet<>();
        context.recorded(VanishedDomain.RECORDS).forEach((name, domain) -> {
            if (!context.now().isBefore(domain.graceEnds())) {
                gone.add(name);
            }
        });
        return new PlacementConstraints(
                context.cluster(),
                context.policy(),
                context.backOffs(),
                DomainHealth.of(context, machines, lost).unfit(),
                restoring,
                Map.of(),
                gone,
                context.recorded(PoolOrigin.RECORDS));
    }

    public static PlacementConstraints of(ClusterState state) {
        return of(state.context(), state.machines(), state.objects().lost())
                .withDomainsOf(state.machines(), state.sets().all());
    }

    /** The names in a value of {@link Marks#DOMAINS}. */
    public static List<String> domainsIn(String annotation) {
        return Arrays.stream(annotation.split("[,\\n]"))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** With the domains that pools name for themselves. A pool's latest template decides, else its newest Machine. */
    public PlacementConstraints withDomainsOf(List<Machine> machines, List<MachineSet> sets) {
        Map<String, String> named = new HashMap<>();
        if (machines.stream().anyMatch(machine -> machine.annotations().containsKey(Marks.DOMAINS))) {
            machines.stream()
                    .sorted(Comparator.comparing(Machine::created))
                    .forEach(machine -> named.put(machine.pool(), machine.annotation(Marks.DOMAINS)));
        }
        sets.stream()
                .sorted(Comparator.comparing(MachineSet::revision))
                .forEach(set -> named.put(set.pool(), set.template().annotation(Marks.DOMAINS)));
        Map<String, List<String>> domains = new HashMap<>();
        named.forEach((pool, annotation) -> domains.put(pool, domainsIn(annotation)));
        domains.values().removeIf(List::isEmpty);
        return new PlacementConstraints(cluster, policy, backOffs, out, restoring, domains, gone, origins);
    }

    /** The published domains that suit the pool, whatever their state. */
    public List<String> domainsFor(String pool) {
        List<String> published =
                pool.equals(SpreadGroup.CONTROL_PLANE) ? cluster.controlPlaneDomainNames() : cluster.domainNames();
        return published.stream().filter(domain -> !excludes(pool, domain)).toList();
    }

    /** Those of them that are not cordoned. */
    public List<String> openFor(String pool) {
        return domainsFor(pool).stream().filter(domain -> !cordoned(domain)).toList();
    }

    /** The domain is not published, but may well come back, so that is no reason to remove its Machines. */
    public boolean justVanished(String domain) {
        return !domain.isEmpty() && !cluster.domainNames().contains(domain) && !gone.contains(domain);
    }

    /** The pool names its own domains, and not this one. */
    public boolean excludes(String pool, String domain) {
        return !poolDomains.getOrDefault(pool, List.of(domain)).contains(domain);
    }

    /** The back-offs of a domain that bind the pool, those on trial included. */
    public List<BackOff> backOffs(String pool, String domain) {
        return backOffs.stream()
                .filter(backOff -> backOff.domain().equals(domain) && backOff.binds(pool))
                .toList();
    }

    /** Not yet on trial. */
    public boolean isBackedOff(String pool, String domain, Instant now) {
        return backOffs(pool, domain).stream().anyMatch(backOff -> now.isBefore(backOff.until()));
    }

    public Optional<String> whyOut(String domain) {
        return Optional.ofNullable(out.get(domain)).map(DomainHealth.Unfit::why);
    }

    public boolean isOut(String domain) {
        return out.containsKey(domain);
    }

    /** The move whose replacement the pool's next Machine may be. */
    public Optional<Detachment> restoreIn(String pool) {
        return Optional.ofNullable(restoring.get(pool)).flatMap(Detachment::of);
    }

    /** Why the pool's next Machine is better off elsewhere: the domain is cordoned, out or backed off. */
    public Optional<String> whyAvoided(String pool, String domain) {
        if (cordoned(domain)) {
            return Optional.of("is cordoned");
        }
        return whyOut(domain)
                .or(() -> backOffs(pool, domain).stream().findFirst().map(backOff -> "is backed off"));
    }

    /**
     * Why a new control plane member that asks for this domain gets another. A domain that may well work is given up only
     * while two others are fit, so that steering never gathers a quorum in one.
     */
    public Optional<String> whySteered(String domain, Instant now) {
        String pool = SpreadGroup.CONTROL_PLANE;
        if (policy.controlPlane() == PlacementPolicy.ControlPlane.KEEP) {
            return Optional.empty();
        }
        Optional<String> out = whyOut(domain)
                .filter(why -> policy.steersControlPlane()
                        || !Objects.requireNonNull(this.out.get(domain)).loneNode());
        if (out.isPresent() || !policy.steersControlPlane()) {
            return out;
        }
        long fit = domainsFor(pool).stream()
                .filter(other -> whyAvoided(pool, other).isEmpty())
                .count();
        return fit >= 2 || isBackedOff(pool, domain, now) ? whyAvoided(pool, domain) : Optional.empty();
    }

    /** As if the Cluster did not publish this domain. */
    public PlacementConstraints without(String domain) {
        return new PlacementConstraints(
                cluster.without(domain), policy, backOffs, out, restoring, poolDomains, gone, origins);
    }

    public int weight(String pool, String domain) {
        return pool.equals(SpreadGroup.CONTROL_PLANE)
                ? 1
                : policy.domain(domain).weight();
    }

    public boolean cordoned(String domain) {
        return policy.domain(domain).cordoned();
    }

    public boolean full(String pool, String domain, int workersThere) {
        return !pool.equals(SpreadGroup.CONTROL_PLANE)
                && workersThere >= policy.domain(domain).maxMachines();
    }
}
