package io.zonewarden.placement;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Optional;

/** The annotations that placement writes on a Machine, or obeys. */
public final class PlacementAnnotations {

    private PlacementAnnotations() {}

    public static List<String> mistakes(Machine machine) {
        String mode = machine.annotation(Marks.MODE);
        return mode.isEmpty() || Mode.parse(mode).isPresent()
                ? List.of()
                : List.of("metadata.annotations[" + Marks.MODE + "]: \"" + mode + "\" is ignored; " + Mode.CHOICES);
    }

    /** Warns of names in a pool's own list of domains that the Cluster does not publish. */
    public static Optional<String> unpublished(Machine machine, Cluster cluster) {
        List<String> unknown = PlacementConstraints.domainsIn(machine.annotation(Marks.DOMAINS)).stream()
                .filter(name -> !cluster.domainNames().contains(name))
                .toList();
        return unknown.isEmpty()
                ? Optional.empty()
                : Optional.of("metadata.annotations[" + Marks.DOMAINS + "]: Cluster " + cluster.key()
                        + " does not publish " + Text.list(unknown) + "; use some of "
                        + Text.list(cluster.domainNames()));
    }

    public static List<String> path(String annotation) {
        return List.of("metadata", "annotations", annotation);
    }
}
