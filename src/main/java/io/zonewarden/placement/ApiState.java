package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.capi.Kinds;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineReader;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Informer;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.LiveSnapshots;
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
record ApiState(
        CachedSnapshots cached, LiveSnapshots live, ProviderKinds providerKinds, Pins pins, Set<String> forbiddenKinds)
        implements ClusterState {
    private static final Logger LOG = Logger.getLogger(ApiState.class);

    @Override
    public Optional<Terms> cachedTerms(Key cluster) {
        return cached.context(cluster).map(Terms::of);
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return cached.fleet().machinesOf(cluster);
    }

    @Override
    public List<MachineSet> cachedSets(Key cluster) {
        return cached.fleet().setsOf(cluster);
    }

    @Override
    public Optional<Terms> liveTerms(Key key, Duration timeout) {
        try {
            return live.within(timeout).context(key, cached.recordsOf(key)).map(Terms::of);
        } catch (ApiException | IllegalArgumentException e) {
            LOG.debugf("using the cached Cluster: %s", e.getMessage());
            return cachedTerms(key);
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
        return cached.fleet().clusters().fresh()
                && cached.fleet().machines().fresh()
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
        return new MachineReader(bounded, served(bounded, cached.fleet().machines(), Kinds.MACHINES));
    }

    /** A review can come before the informer has noticed that Cluster API was installed or upgraded. */
    private static Resource served(KubeApi api, Informer<?> informer, List<Resource> versions) {
        return informer.resource()
                .filter(resource -> informer.fresh())
                .or(() -> api.firstServed(versions))
                .orElseThrow(() -> new ApiException(404, versions.get(0).qualifiedName() + " is not served"));
    }
}
