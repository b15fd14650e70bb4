package io.zonewarden.placement;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.placement.rule.PlacementConstraints;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What placement leaves alone, for those who judge its work afterwards. */
public final class PlacementExemptions {
    private PlacementExemptions() {}

    /** Whether no Machine of this Cluster is placed. */
    public static boolean cover(PlacementConstraints constraints) {
        return Placer.exemption(Optional.of(constraints)).isPresent();
    }

    /** Whether a Machine that was admitted without a domain can still be given one. */
    public static boolean allowLatePlacement(Machine machine, String serviceNamespace) {
        return LatePlacement.isWaiting(machine)
                && !namespaces(serviceNamespace).contains(machine.key().namespace());
    }

    /** Those that the shipped registrations leave out. */
    static Set<String> namespaces(String serviceNamespace) {
        return Set.copyOf(List.of("kube-system", serviceNamespace));
    }
}
