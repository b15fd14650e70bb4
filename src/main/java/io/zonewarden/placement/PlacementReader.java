package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.placement.ledger.LiveMachines;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What placement reads. Here the caches are the whole truth, as in the demo; {@link LivePlacementReader} looks behind them. */
public class PlacementReader implements LiveMachines {
    final CachedClusters cached;

    public PlacementReader(CachedClusters cached) {
        this.cached = cached;
    }

    /** From the caches alone. Empty when the Cluster is not in them. */
    public Optional<PlacementConstraints> cachedConstraints(Key cluster) {
        return cached.context(cluster).map(this::constraintsOf);
    }

    PlacementConstraints constraintsOf(ClusterContext context) {
        Key cluster = context.cluster().key();
        return cached.clusterApi().isTroubled(cluster)
                ? PlacementConstraints.of(
                        context, cachedMachines(cluster), cached.clusterApi().lostOf(cluster))
                : PlacementConstraints.of(context);
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return cached.clusterApi().machinesOf(cluster);
    }

    List<MachineSet> cachedSets(Key cluster) {
        return cached.clusterApi().setsOf(cluster);
    }

    /** Read live, and from the caches when that fails. */
    public Optional<PlacementConstraints> liveConstraints(Key cluster, Duration timeout) {
        return cachedConstraints(cluster);
    }

    /** A missing node if it does not exist. Empty if that cannot be told, for whatever reason. */
    Optional<JsonNode> infrastructure(Reference reference, Duration timeout) {
        return Optional.empty();
    }

    Pins pins() {
        return Pins.BUILT_IN;
    }

    @Override
    public boolean cacheIsFresh() {
        return true;
    }

    @Override
    public Optional<Machine> machine(Key key, Duration timeout) {
        return cached.clusterApi().machines().get(key);
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return cachedMachines(cluster);
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return cachedMachines(cluster).stream().filter(Machine::controlPlane).toList();
    }
}
