package io.zonewarden.pools;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The one decision that deletes a living pool's child. It never allows two at once. */
sealed interface Removal {
    record None() implements Removal {}

    record Wait(Obstacle obstacle) implements Removal {}

    /** Delete the child of a domain that the pool no longer has. */
    record Retire(Child child) implements Removal {}

    /** Delete the slot's child, so that it can be created anew. */
    record Replace(Slot slot, Child child) implements Removal {}

    String REPLACING = "Replacing";
    String RETIRING = "RemovingDomain";

    /** @param unchangeable the domains whose child refused its new template as immutable */
    static Removal next(Plan plan, Set<String> unchangeable) {
        List<Slot> stuck = plan.slots().stream()
                .filter(slot -> slot.outdated() && unchangeable.contains(slot.domain()))
                .toList();
        if (plan.slots().isEmpty()) {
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

    /** A child that is not steady goes first, or its own state would hold up the change that may repair it. */
    private static Removal replace(Plan plan, List<Slot> stuck) {
        Slot next = stuck.stream()
                .min(Comparator.comparing((Slot slot) -> !servesNothing(slot)).thenComparing(Slot::steady))
                .orElseThrow();
        Child child = next.child().orElseThrow();
        Optional<Slot> unready = plan.slots().stream()
                .filter(slot -> !slot.equals(next))
                .filter(slot -> stuck.contains(slot) ? !slot.steady() && !servesNothing(next) : !settled(slot))
                .findFirst();
        if (unready.isPresent()) {
            return waitFor(REPLACING, unready.get().key().name() + " to be available before replacing " + child.name());
        }
        if (next.replicasIfNew() < next.replicas()) {
            return new Wait(new Obstacle(
                    REPLACING,
                    "A new %s would have %d of its %d replicas. Uncordon its domain or, if it is autoscaled, raise spec.replicas."
                            .formatted(child.name(), next.replicasIfNew(), next.replicas())));
        }
        return child.paused() ? waitFor(REPLACING, child.name() + " to be unpaused") : new Replace(next, child);
    }

    private static Removal retire(Plan plan) {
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
        Optional<Slot> unready =
                plan.slots().stream().filter(slot -> !settled(slot)).findFirst();
        if (unready.isPresent()) {
            return waitFor(RETIRING, unready.get().key().name() + " to be available before deleting " + child.name());
        }
        // Cordoned and autoscaled domains are steady without having grown.
        int capacity = plan.slots().stream().mapToInt(Slot::replicas).sum();
        if (capacity < plan.pool().replicas() && !child.empty()) {
            return waitFor(
                    RETIRING,
                    "the other domains to run %d replicas, not %d, before deleting %s"
                            .formatted(plan.pool().replicas(), capacity, child.name()));
        }
        return child.paused() ? waitFor(RETIRING, child.name() + " to be unpaused") : new Retire(child);
    }

    private static boolean settled(Slot slot) {
        return slot.inSync() && slot.steady();
    }

    private static boolean servesNothing(Slot slot) {
        return slot.child()
                .filter(child -> child.observed() && child.available() == 0)
                .isPresent();
    }

    private static Removal waitFor(String reason, String what) {
        return new Wait(new Obstacle(reason, "Waiting for " + what + "."));
    }
}
