package io.zonewarden.placement;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Machine;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.util.List;
import java.util.Optional;

/** The annotations that placement writes on a Machine, or obeys. */
public final class Annotations {
    public static final String REASON = "zonewarden.io/reason";
    public static final String MODE = Mode.ANNOTATION;

    private Annotations() {}

    /** The Machine's annotation beats its Cluster's policy, which beats the service's default. */
    public static Mode mode(Machine machine, PlacementPolicy policy, Mode fallback) {
        return Mode.of(machine).or(policy::mode).orElse(fallback);
    }

    static List<String> mistakes(Machine machine) {
        String mode = machine.annotation(MODE);
        return mode.isEmpty() || Mode.parse(mode).isPresent()
                ? List.of()
                : List.of("metadata.annotations[" + MODE + "]: \"" + mode + "\" is ignored; " + Mode.CHOICES);
    }

    /** Warns of names in a pool's own list of domains that the Cluster does not publish. */
    public static Optional<String> unpublished(Machine machine, Cluster cluster) {
        List<String> unknown = Terms.domainsIn(machine.annotation(Terms.DOMAINS)).stream()
                .filter(name -> !cluster.domainNames().contains(name))
                .toList();
        return unknown.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "metadata.annotations[" + Terms.DOMAINS + "]: Cluster " + cluster.key() + " does not publish "
                                + Text.list(unknown) + "; use some of " + Text.list(cluster.domainNames()));
    }

    static List<String> path(String annotation) {
        return List.of("metadata", "annotations", annotation);
    }
}
