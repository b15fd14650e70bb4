package io.zonewarden.placement.ledger;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Machines as they are stored now, for when the cache will not do. A failure is an ApiException. */
public interface LiveMachines {
    boolean cacheIsFresh();

    /** From the cache alone. Unlike the rest of admission, its cost grows with the Cluster. */
    List<Machine> cachedMachines(Key cluster);

    Optional<Machine> machine(Key key, Duration timeout);

    List<Machine> machines(Key cluster, Duration timeout);

    List<Machine> controlPlane(Key cluster, Duration timeout);
}
