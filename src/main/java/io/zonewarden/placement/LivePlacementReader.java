package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineReader;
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
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** The caches, and the API server behind them. */
final class LivePlacementReader extends PlacementReader {
    private static final Logger LOG = Logger.getLogger(LivePlacementReader.class);

    private final LiveClusters live;
    private final ProviderKinds providerKinds;
    private final Pins pins;

    /** Those that the log has named already. */
    private final Set<String> forbiddenKinds = ConcurrentHashMap.newKeySet();

    LivePlacementReader(CachedClusters cached, LiveClusters live, ProviderKinds providerKinds, Pins pins) {
        super(cached);
        this.live = live;
        this.providerKinds = providerKinds;
        this.pins = pins;
    }

    @Override
    Pins pins() {
        return pins;
    }

    @Override
    public Optional<PlacementConstraints> liveConstraints(Key key, Duration timeout) {
        try {
            return live.within(timeout).context(key, cached.recordsOf(key)).map(this::constraintsOf);
        } catch (ApiException | IllegalArgumentException e) {
            LOG.debugf("using the cached Cluster: %s", e.getMessage());
            return cachedConstraints(key);
        }
    }

    @Override
    Optional<JsonNode> infrastructure(Reference reference, Duration timeout) {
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
        Cache<Machine> cache = cached.clusterApi().machines();
        // A review can come before the informer has noticed that Cluster API was installed or upgraded.
        Optional<Resource> served = cache.resource();
        if (served.isEmpty() || !cache.fresh()) {
            served = bounded.firstServed(Kinds.MACHINES);
        }
        return new MachineReader(
                bounded,
                served.orElseThrow(
                        () -> new ApiException(404, Kinds.MACHINES.get(0).qualifiedName() + " is not served")));
    }
}
