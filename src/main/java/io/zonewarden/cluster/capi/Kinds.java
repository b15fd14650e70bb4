package io.zonewarden.cluster.capi;

import io.zonewarden.platform.kube.Resource;
import java.util.Arrays;
import java.util.List;

/** Each kind of Cluster API in every version that we speak, best first, for discovery to choose from. */
public final class Kinds {
    public static final List<Resource> CLUSTERS = versionsOf("clusters");
    public static final List<Resource> MACHINES = versionsOf("machines");
    public static final List<Resource> MACHINE_SETS = versionsOf("machinesets");
    public static final List<Resource> MACHINE_DEPLOYMENTS = versionsOf("machinedeployments");

    public static final List<Resource> MACHINE_POOLS = versionsOf("machinepools");
    public static final List<Resource> HEALTH_CHECKS = versionsOf("machinehealthchecks");

    private Kinds() {}

    private static List<Resource> versionsOf(String plural) {
        return Arrays.stream(ApiVersion.values())
                .map(version -> version.resource(plural))
                .toList();
    }
}
