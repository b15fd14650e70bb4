package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.placement.ledger.LiveMachines;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What placement reads of the cluster: a real one, or the demo's. */
public interface PlacementReader extends LiveMachines {
    /** From the caches alone. Empty when the Cluster is not in them. */
    Optional<PlacementConstraints> cachedConstraints(Key cluster);

    /** From the caches alone. Unlike the rest of admission, its cost grows with the Cluster. */
    List<Machine> cachedMachines(Key cluster);

    /** From the caches alone. */
    List<MachineSet> cachedSets(Key cluster);

    /** Read live, and from the caches when that fails. */
    Optional<PlacementConstraints> liveConstraints(Key cluster, Duration timeout);

    /** A missing node if it does not exist. Empty if that cannot be told, for whatever reason. */
    Optional<JsonNode> infrastructure(Reference reference, Duration timeout);

    default Pins pins() {
        return Pins.BUILT_IN;
    }
}
