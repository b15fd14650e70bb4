package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Events;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One pass over a pool's children: create, update and scale them all, and then delete at most one. */
final class Pass {
    private final Children children;
    private final ZonalPool pool;
    private final Events events;
    private final List<Obstacle> obstacles = new ArrayList<>();
    private final List<ApiException> refusals = new ArrayList<>();
    private final Set<String> taken = new HashSet<>();
    private final Set<String> unchangeable = new HashSet<>();
    private boolean wrote;

    /** @param refusal the first write that the API server refused */
    record Outcome(Plan plan, List<Obstacle> obstacles, boolean wrote, Optional<ApiException> refusal) {
        static Outcome idle(ZonalPool pool, List<Child> children, Obstacle obstacle) {
            return new Outcome(Plan.idle(pool, children), List.of(obstacle), false, Optional.empty());
        }
    }

    Pass(Children children, Events events) {
        this.children = children;
        this.pool = children.pool();
        this.events = events;
    }

    Outcome run(List<String> domains, PlacementPolicy policy) {
        List<Child> found = read(domains);
        Optional<String> otherCluster = pool.otherCluster(found);
        if (otherCluster.isPresent()) {
            return Outcome.idle(pool, found, Obstacle.clusterChanged(otherCluster.get()));
        }
        Plan plan = Plan.carryOut(pool, domains, policy, found, this::sync);
        if (plan.unplaced() > 0) {
            obstacles.add(new Obstacle(
                    "Cordoned",
                    "Every domain is cordoned, which leaves no place for " + Text.count(plan.unplaced(), "replica")
                            + "."));
        }
        remove(Removal.next(plan, unchangeable));
        return new Outcome(
                plan, List.copyOf(obstacles), wrote, refusals.stream().findFirst());
    }

    /** The list misses a child that has lost its label, and whatever else has a child's name. */
    private List<Child> read(List<String> domains) {
        Map<String, Child> found = new HashMap<>();
        children.list().forEach(child -> found.put(child.name(), child));
        for (String domain : domains) {
            String name = ChildNames.name(pool.key().name(), domain);
            Optional<JsonNode> unlisted = found.containsKey(name) ? Optional.empty() : children.find(domain);
            if (unlisted.filter(pool::owns).isPresent()) {
                found.put(name, new Child(unlisted.get()));
            } else if (unlisted.isPresent()) {
                taken.add(domain);
                obstacles.add(new Obstacle(
                        "NameTaken",
                        "The %s %s is not this pool's. Delete it, or give the pool another name."
                                .formatted(pool.childKind().kind(), name)));
            }
        }
        return List.copyOf(found.values());
    }

    private Slot sync(Slot slot) {
        if (slot.inSync()
                || taken.contains(slot.domain())
                || slot.child().filter(Child::deleting).isPresent()) {
            return slot;
        }
        try {
            Child written = children.apply(slot);
            report(slot, written);
            return slot.syncedTo(written);
        } catch (ApiException e) {
            if (slot.outdated() && e.code() == 422 && e.getMessage().contains("immutable")) {
                unchangeable.add(slot.domain());
            } else {
                refused(slot.key().name(), e);
            }
            return scaleOnly(slot);
        }
    }

    /** A template that is refused must not stop scaling. */
    private Slot scaleOnly(Slot slot) {
        Child child = slot.child().orElse(null);
        if (child == null || child.desired() == slot.replicas()) {
            return slot;
        }
        try {
            Child scaled = children.scale(child, slot.replicas());
            report(slot, scaled);
            return slot.scaledTo(scaled);
        } catch (ApiException e) {
            refused(child.name(), e);
            return slot;
        }
    }

    private void remove(Removal removal) {
        if (removal instanceof Removal.Wait wait) {
            obstacles.add(wait.obstacle());
        } else if (removal instanceof Removal.Retire retire) {
            delete(retire.child(), Removal.RETIRING, "its domain is gone, and the others are available");
        } else if (removal instanceof Removal.Replace replace) {
            try {
                children.api()
                        .requireCreatable(children.resource(), replace.slot().manifest());
            } catch (ApiException e) {
                refused(replace.child().name(), e);
                return;
            }
            delete(replace.child(), Removal.REPLACING, "the template changes a field that is immutable");
        }
    }

    private void delete(Child child, String reason, String why) {
        try {
            children.delete(child);
        } catch (ApiException e) {
            refused(child.name(), e);
            return;
        }
        String message = "Deleted " + child.name() + ": " + why + ".";
        obstacles.add(new Obstacle(reason, message));
        announce(reason, message);
    }

    /** A conflict means that what we read is out of date, so the pass ends. Other refusals concern one child. */
    private void refused(String child, ApiException refusal) {
        if (refusal.isConflict()) {
            throw refusal;
        }
        refusals.add(refusal);
        obstacles.add(new Obstacle("ChildRefused", child + ": " + refusal.getMessage() + "."));
    }

    private void report(Slot slot, Child after) {
        Child before = slot.child().orElse(null);
        if (before == null) {
            announce("Created", "Created " + after.name() + " with " + Text.count(after.desired(), "replica") + ".");
        } else if (!before.templateHash().equals(after.templateHash())) {
            announce("Updated", "Gave " + after.name() + " the new template.");
        } else if (before.desired() != after.desired()) {
            announce("Scaled", "Scaled %s from %d to %d.".formatted(after.name(), before.desired(), after.desired()));
        } else if (!before.resourceVersion().equals(after.resourceVersion())) {
            announce("Repaired", "Undid a change to " + after.name() + ". Change the pool's template instead.");
        }
    }

    private void announce(String reason, String message) {
        wrote = true;
        events.normal(pool.subject(), reason, message);
    }
}
