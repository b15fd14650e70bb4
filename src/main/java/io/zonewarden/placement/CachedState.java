package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Key;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.snapshot.CachedSnapshots;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The caches as the whole truth, which in the demo they are. */
record CachedState(CachedSnapshots snapshots) implements ClusterState {
    @Override
    public Optional<Terms> cachedTerms(Key key) {
        return snapshots.context(key).map(Terms::of);
    }

    @Override
    public List<MachineSet> cachedSets(Key cluster) {
        return snapshots.fleet().setsOf(cluster);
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
        return snapshots.fleet().machines().cache().get(key);
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return snapshots.fleet().machinesOf(cluster);
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return snapshots.fleet().machinesOf(cluster).stream()
                .filter(Machine::controlPlane)
                .toList();
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return snapshots.fleet().machinesOf(cluster);
    }
}
