package io.zonewarden.placement.rule;

import io.zonewarden.capi.Cluster;
import io.zonewarden.health.BackOff;
import io.zonewarden.policy.PlacementPolicy;
import java.util.List;

/** Everything but the counts that decides where a Cluster's next Machine may go. */
public record Terms(Cluster cluster, PlacementPolicy policy, List<BackOff> backOffs) {

    /** The published domains that suit the pool, whatever their state. */
    public List<String> domainsFor(String pool) {
        return pool.equals(Group.CONTROL_PLANE) ? cluster.controlPlaneDomainNames() : cluster.domainNames();
    }

    /** As if the Cluster did not publish this domain. */
    public Terms without(String domain) {
        return new Terms(cluster.without(domain), policy, backOffs);
    }

    public int weight(String pool, String domain) {
        return pool.equals(Group.CONTROL_PLANE) ? 1 : policy.domain(domain).weight();
    }

    public boolean cordoned(String domain) {
        return policy.domain(domain).cordoned();
    }

    public boolean full(String pool, String domain, int workersThere) {
        return !pool.equals(Group.CONTROL_PLANE)
                && workersThere >= policy.domain(domain).maxMachines();
    }
}
