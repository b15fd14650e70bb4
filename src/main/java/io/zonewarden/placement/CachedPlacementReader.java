package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The caches as the whole truth, which in the demo they are. */
public record CachedPlacementReader(CachedClusters clusters) implements PlacementReader {
    @Override
    public Optional<PlacementConstraints> cachedConstraints(Key key) {
        return clusters.context(key).map(PlacementConstraints::of);
    }

    @Override
    public List<MachineSet> cachedSets(Key cluster) {
        return clusters.clusterApi().setsOf(cluster);
    }

    @Override
    public Optional<PlacementConstraints> liveConstraints(Key cluster, Duration timeout) {
        return cachedConstraints(cluster);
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
        return clusters.clusterApi().machines().get(key);
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return clusters.clusterApi().machinesOf(cluster);
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return clusters.clusterApi().machinesOf(cluster).stream()
                .filter(Machine::controlPlane)
                .toList();
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return clusters.clusterApi().machinesOf(cluster);
    }
}
