package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineReader;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;

/**
 * The caches, and the API server behind them.
 *
 * @param forbiddenKinds those that the log has named already
 */
record LivePlacementReader(
        CachedClusters cached, LiveClusters live, ProviderKinds providerKinds, Pins pins, Set<String> forbiddenKinds)
        implements PlacementReader {
    private static final Logger LOG = Logger.getLogger(LivePlacementReader.class);

    @Override
    public Optional<PlacementConstraints> cachedConstraints(Key cluster) {
        return cached.context(cluster).map(PlacementConstraints::of);
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return cached.clusterApi().machinesOf(cluster);
    }

    @Override
    public List<MachineSet> cachedSets(Key cluster) {
        return cached.clusterApi().setsOf(cluster);
    }

    @Override
    public Optional<PlacementConstraints> liveConstraints(Key key, Duration timeout) {
        try {
            return live.within(timeout).context(key, cached.recordsOf(key)).map(PlacementConstraints::of);
        } catch (ApiException | IllegalArgumentException e) {
            LOG.debugf("using the cached Cluster: %s", e.getMessage());
            return cachedConstraints(key);
        }
    }

    @Override
    public Optional<JsonNode> infrastructure(Reference reference, Duration timeout) {
        KubeApi bounded = live.api().within(timeout);
        try {
            return providerKinds
                    .resolve(bounded, reference)
                    .map(kind -> bounded.get(kind.at(reference.key())).orElse(MissingNode.getInstance()));
        } catch (ApiException e) {
            if (e.isForbidden() && forbiddenKinds.add(reference.group() + "/" + reference.kind())) {
                LOG.warnf("Machines are placed as if they had no pin: %s", reference.forbidden());
            }
            LOG.debugf("taking the InfraMachine as not pinned: %s", e.getMessage());
            return Optional.empty();
        }
    }

    @Override
    public boolean cacheIsFresh() {
        return cached.clusterApi().clusters().fresh()
                && cached.clusterApi().machines().fresh()
                && cached.policies().fresh();
    }

    @Override
    public Optional<Machine> machine(Key key, Duration timeout) {
        MachineReader reader = reader(timeout);
        return reader.api().get(reader.machines().at(key)).map(Machine::of);
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        return reader(timeout).of(cluster);
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        return reader(timeout).controlPlaneOf(cluster);
    }

    private MachineReader reader(Duration timeout) {
        KubeApi bounded = live.api().within(timeout);
        return new MachineReader(bounded, served(bounded, cached.clusterApi().machines(), Kinds.MACHINES));
    }

    /** A review can come before the informer has noticed that Cluster API was installed or upgraded. */
    private static Resource served(KubeApi api, Cache<?> cache, List<Resource> versions) {
        return cache.resource()
                .filter(resource -> cache.fresh())
                .or(() -> api.firstServed(versions))
                .orElseThrow(() -> new ApiException(404, versions.get(0).qualifiedName() + " is not served"));
    }
}
