package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import java.util.List;
import java.util.function.Consumer;

/**
 * Notes on a running Machine the zone that only its Node's label tells. Only the leader reads Nodes, and the annotation
 * shows the zone to the other replicas and to the commands.
 */
final class ObservedZoneReconciler extends ClusterReconciler {
    private final KubeApi api;
    private final NodeObservations observations;

    ObservedZoneReconciler(CachedClusters clusters, KubeApi api, NodeObservations observations) {
        super("observed-zones", clusters);
        this.api = api;
        this.observations = observations;
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenToContexts(enqueue);
    }

    @Override
    protected Result reconcile(ClusterState state) {
        NodeObservation observation = observations.latest(state.cluster()).orElseGet(NodeObservation.FromMachines::new);
        List<Machine> due = state.machines().stream()
                .filter(machine -> state.cluster().active()
                        && machine.zone().isEmpty()
                        && !machine.deleting()
                        && !machine.paused()
                        && state.context().modeOf(machine).assigns())
                .map(observation::applyTo)
                .filter(machine -> !machine.zone().isEmpty())
                .toList();
        due.forEach(machine -> annotate(state, machine, machine.zone()));
        return due.isEmpty() ? Result.UNCHANGED : Result.UPDATED;
    }

    private void annotate(ClusterState state, Machine machine, String zone) {
        ObjectNode patch = Json.object();
        // The UID keeps the write off a new Machine of the same name.
        patch.putObject("metadata")
                .put("uid", machine.uid())
                .putObject("annotations")
                .put(Marks.OBSERVED_ZONE, zone);
        try {
            api.mergePatch(state.cluster().version().resource("machines").at(machine.key()), patch);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }
}
