package io.zonewarden.webhook.podsecurity.standard;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The exemptions from single checks that hold in one namespace.
 *
 * @param pods the checks that whole pods are exempt from
 */
public record ExemptChecks(Set<Check> pods, Map<Check, Predicate<Container>> byCheck) {
    public static final ExemptChecks NONE = new ExemptChecks(Set.of(), Map.of());

    public boolean coversPod(Check check) {
        return pods.contains(check);
    }

    /** Matches the containers that are exempt from the check, if any are. The pod's own fields are still checked. */
    public Optional<Predicate<Container>> containers(Check check) {
        return Optional.ofNullable(byCheck.get(check));
    }
}
