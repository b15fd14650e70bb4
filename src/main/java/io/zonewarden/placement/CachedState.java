package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.Reference;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Policies;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The caches as the whole truth, which in the demo they are. */
record CachedState(Fleet fleet, Policies policies, BackOffs backOffs) implements ClusterState {
    @Override
    public Optional<Terms> cachedTerms(Key key) {
        return fleet.clusters().cache().get(key).map(cluster -> new Terms(cluster, policies.of(key), backOffs.of(key)));
    }

    @Override
    public Optional<Terms> liveTerms(Key cluster, Duration timeout) {
        return cachedTerms(cluster);
    }

    @Override
    public Optional<JsonNode> infrastructure(Reference reference, Duration timeout) {
        return Optional.empty();
    }

    @Override
    public boolean cacheIsFresh() {
        return true;
    }

    @Override
    public Optional<Machine> machine(Key key, Duration timeout) {
        return fleet.machines().cache().get(key);
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return fleet.machinesOf(cluster);
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return fleet.machinesOf(cluster).stream().filter(Machine::controlPlane).toList();
    }
}
