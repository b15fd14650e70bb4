package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.Simulation;
import io.zonewarden.simulation.StoredObject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A ZonalPool named p, of six Machines, in a {@link Simulation}. */
final class SimulatedZonalPool {
    final Simulation sim;
    final SimulatedCluster world;
    final StoredObject pool;

    SimulatedZonalPool(long seed, Map<String, String> variables) {
        sim = new Simulation(seed, List.of("a", "b", "c"), variables);
        world = sim.world;
        ObjectNode object = ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6");
        object.withObject("/metadata").put("namespace", SimulatedCluster.KEY.namespace());
        pool = world.server.add(object);
    }

    void scale(int replicas) {
        pool.edit("/spec").put("replicas", replicas);
    }

    StoredObject child(String domain) {
        return world.pool("p-" + domain);
    }

    /** By domain. */
    Map<String, Child> children() {
        Map<String, Child> children = new TreeMap<>();
        world.pools().stream()
                .filter(stored -> stored.name().startsWith("p-"))
                .map(stored -> new Child(stored.json))
                .forEach(child -> children.put(child.domain(), child));
        return children;
    }

    /** Its condition Reconciled as "Reason: message", or "" while that is True. */
    String says() {
        return Condition.find(pool.json, "Reconciled")
                .filter(Condition::isFalse)
                .map(condition -> condition.reason() + ": " + condition.message())
                .orElse("");
    }
}
