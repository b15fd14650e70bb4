package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Places a Machine that was admitted without a domain, because its Cluster had none yet or we were down. That is safe
 * until it has bootstrap data, as no provider launches a Machine before then.
 */
public record LatePlacement(
        CachedClusters cached,
        PlacementReader reader,
        Placer placer,
        KubeApi api,
        PlacementCounters counters,
        String serviceNamespace)
        implements Reconciler {
    private static final Logger LOG = Logger.getLogger(LatePlacement.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Whether a Machine that was admitted without a domain can still be given one. */
    public static boolean isPossible(Machine machine, String serviceNamespace) {
        return isWaiting(machine) && !isLeftOut(machine.key(), serviceNamespace);
    }

    /** Whether the object is in a namespace that the shipped registrations leave out. */
    static boolean isLeftOut(Key object, String serviceNamespace) {
        return object.namespace().equals("kube-system") || object.namespace().equals(serviceNamespace);
    }

    private static boolean isWaiting(Machine machine) {
        return machine.domain().isEmpty()
                && !machine.hasBootstrapData()
                && !machine.deleting()
                && !machine.paused()
                && Placer.exemption(machine).isEmpty();
    }

    @Override
    public String name() {
        return "late-placement";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        cached.listenToContexts(cluster -> cached.clusterApi().machinesOf(cluster).stream()
                .filter(LatePlacement::isWaiting)
                .map(Machine::key)
                .forEach(enqueue));
        cached.clusterApi().machines().listen((key, before, after) -> {
            if (after != null && isWaiting(after)) {
                enqueue.accept(key);
            }
        });
    }

    @Override
    public int workers() {
        return 4;
    }

    @Override
    public Collection<Key> keys() {
        return cached.clusterApi().machines().values().stream()
                .filter(LatePlacement::isWaiting)
                .map(Machine::key)
                .toList();
    }

    @Override
    public Result reconcile(Key key) {
        Cache<Machine> machines = cached.clusterApi().machines();
        Optional<Resource> served = machines.resource();
        if (served.isEmpty() || machines.get(key).filter(this::isWorthARead).isEmpty()) {
            return Result.UNCHANGED;
        }
        Resource.Target target = served.get().at(key);
        return api.get(target).map(object -> place(target, object)).orElse(Result.UNCHANGED);
    }

    private boolean isWorthARead(Machine machine) {
        return isPossible(machine, serviceNamespace)
                && Placer.exemption(reader.cachedConstraints(machine.cluster())).isEmpty()
                && placer.cachedMode(machine) == Mode.ASSIGN;
    }

    private Result place(Resource.Target target, JsonNode object) {
        Machine machine = Machine.of(object);
        if (!isWaiting(machine)) {
            return Result.UNCHANGED;
        }
        PlacementDecision decision = placer.place(
                        new Placer.Request(object, machine, Placer.Origin.STORED, false, TIMEOUT))
                .join();
        if (!(decision instanceof PlacementDecision.Decided decided)
                || decided.mode() != Mode.ASSIGN
                || !(decided.result().choice() instanceof Choice.Placed placed)) {
            return Result.UNCHANGED;
        }
        ObjectNode patch = Json.object();
        patch.putObject("spec").put("failureDomain", placed.domain());
        decided.annotations().forEach(patch.withObject("/metadata/annotations")::put);
        // The resourceVersion keeps the write from landing after bootstrap data has.
        api.mergePatch(target, MergePatch.guarded(patch, object));
        counters.count(machine.cluster(), decision);
        LOG.infof("placed Machine %s after its admission, in %s", machine.key(), placed.reason());
        return Result.UPDATED;
    }
}
