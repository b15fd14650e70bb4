package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.MachinePool;
import io.zonewarden.cluster.capi.NodeTraits;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What only a dump or a survey reads of a Cluster's pools.
 *
 * @param traits by pool, the {@link NodeTraits} of its class or templates. A pool is absent if neither was read
 */
public record PoolDetails(Map<String, Set<String>> traits, List<MachinePool> machinePools) {
    public static final PoolDetails NONE = new PoolDetails(Map.of(), List.of());
}
