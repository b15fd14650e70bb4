package io.zonewarden.zonalpool;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The one decision that deletes a living pool's child. It never allows two at once. */
sealed interface ChildDeletion {
    record None() implements ChildDeletion {}

    record Wait(Blocker blocker) implements ChildDeletion {}

    /** Delete the child of a domain that the pool no longer has. */
    record Retire(Child child) implements ChildDeletion {}

    /** Delete the share's child, so that it can be created anew. */
    record Replace(DomainShare share, Child child) implements ChildDeletion {}

    String REPLACING = "Replacing";
    String RETIRING = "RemovingDomain";

    /** @param unchangeable the domains whose child refused its new template as immutable */
    static ChildDeletion next(PoolPlan plan, Set<String> unchangeable) {
        List<DomainShare> stuck = plan.shares().stream()
                .filter(share ->
                        share.outdated() && unchangeable.contains(share.domain().name()))
                .toList();
        if (plan.shares().isEmpty()) {
            return new None();
        }
        Optional<Child> leaving = plan.children().filter(Child::deleting).findFirst();
        if (leaving.isPresent()) {
            return waitFor("ChildDeleting", leaving.get().name() + " to be deleted");
        }
        if (!stuck.isEmpty()) {
            return replace(plan, stuck);
        }
        return plan.surplus().isEmpty() ? new None() : retire(plan);
    }

    /** An unsteady child is replaced first. Otherwise we would wait for it, though the new template may repair it. */
    private static ChildDeletion replace(PoolPlan plan, List<DomainShare> stuck) {
        DomainShare next = stuck.stream()
                .min(Comparator.comparing((DomainShare share) -> !servesNothing(share))
                        .thenComparing(DomainShare::steady))
                .orElseThrow();
        Child child = next.child().orElseThrow();
        Optional<DomainShare> unready = plan.shares().stream()
                .filter(share -> !share.equals(next))
                .filter(share -> (stuck.contains(share) || share.heldBack().isPresent())
                        ? !share.steady() && !servesNothing(next)
                        : !settled(share))
                .findFirst();
        if (unready.isPresent()) {
            return waitFor(REPLACING, unready.get().key().name() + " to be available before replacing " + child.name());
        }
        if (next.replicasIfNew() < next.replicas()) {
            return new Wait(new Blocker(
                    REPLACING,
                    "A new %s would have %d of its %d replicas. Uncordon its domain or, if it is autoscaled, raise spec.replicas."
                            .formatted(child.name(), next.replicasIfNew(), next.replicas())));
        }
        return child.paused() ? waitFor(REPLACING, child.name() + " to be unpaused") : new Replace(next, child);
    }

    private static ChildDeletion retire(PoolPlan plan) {
        // The pool's replicas say nothing of how many an autoscaled child's work needs.
        Predicate<Child> inUse = surplus -> plan.pool().autoscales(surplus) && !surplus.empty();
        Child child = plan.surplus().stream()
                .min(Comparator.comparing((Child surplus) -> surplus.paused() || inUse.test(surplus)))
                .orElseThrow();
        if (inUse.test(child)) {
            return waitFor(
                    RETIRING,
                    child.name() + " to be empty: it is autoscaled, so the others do not grow in its place. Lower its"
                            + " minimum size, and scale it to 0");
        }
        Optional<DomainShare> unready =
                plan.serving().filter(share -> !settled(share)).findFirst();
        if (unready.isPresent()) {
            return waitFor(RETIRING, unready.get().key().name() + " to be available before deleting " + child.name());
        }
        // Cordoned and autoscaled domains are steady without having grown.
        int capacity = plan.serving().mapToInt(DomainShare::replicas).sum();
        if (capacity < plan.pool().replicas() && !child.empty()) {
            return waitFor(
                    RETIRING,
                    "the other domains to run %d replicas, not %d, before deleting %s"
                            .formatted(plan.pool().replicas(), capacity, child.name()));
        }
        return child.paused() ? waitFor(RETIRING, child.name() + " to be unpaused") : new Retire(child);
    }

    private static boolean settled(DomainShare share) {
        return (share.inSync() || share.heldBack().isPresent()) && share.steady();
    }

    private static boolean servesNothing(DomainShare share) {
        return share.child()
                .filter(child -> child.observed() && child.available() == 0)
                .isPresent();
    }

    private static ChildDeletion waitFor(String reason, String what) {
        return new Wait(new Blocker(reason, "Waiting for " + what + "."));
    }
}
