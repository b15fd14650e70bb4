package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * Notes on a running Machine the zone that only its Node's label tells. Only the leader reads Nodes, and the annotation
 * shows the zone to the other replicas and to the commands.
 */
record ObservedZoneReconciler(HealthContext context) implements Reconciler {
    @Override
    public String name() {
        return "observed-zones";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        context.clusters().listenToContexts(enqueue);
    }

    @Override
    public Collection<Key> keys() {
        return context.settings().readWorkloadClusters() ? context.clusters().clusters() : List.of();
    }

    @Override
    public Result reconcile(Key key) {
        ClusterState state = context.clusters()
                .read(key)
                .filter(found -> HealthContext.isChecked(found.cluster()))
                .orElse(null);
        if (state == null) {
            return Result.UNCHANGED;
        }
        NodeObservation observation =
                context.observations().apply(state.cluster()).orElseGet(NodeObservation.FromMachines::new);
        List<Machine> due = state.machines().stream()
                .filter(machine ->
                        machine.zone().isEmpty() && !observation.zoneOf(machine).isEmpty())
                .filter(machine -> !machine.deleting() && !machine.paused())
                .filter(machine -> state.context().modeOf(machine).assigns())
                .toList();
        due.forEach(machine -> annotate(state, machine, observation.zoneOf(machine)));
        return due.isEmpty() ? Result.UNCHANGED : Result.UPDATED;
    }

    private void annotate(ClusterState state, Machine machine, String zone) {
        ObjectNode patch = Json.object();
        // The UID keeps the write off a new Machine of the same name.
        patch.putObject("metadata")
                .put("uid", machine.uid())
                .putObject("annotations")
                .put(Machine.OBSERVED_ZONE, zone);
        try {
            context.api()
                    .mergePatch(state.cluster().version().resource("machines").at(machine.key()), patch);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }
}
