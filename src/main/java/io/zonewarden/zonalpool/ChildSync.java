package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One pass over a pool's children: create, update and scale them all, and then delete at most one. */
final class ChildSync {
    private final Children children;
    private final ZonalPool pool;
    private final EventRecorder events;
    private final List<Blocker> blockers = new ArrayList<>();
    private final List<ApiException> refusals = new ArrayList<>();
    private final Map<String, String> taken = new TreeMap<>();
    private final Set<String> unchangeable = new HashSet<>();
    private boolean wrote;

    /**
     * @param refusal the first write that the API server refused
     * @param untilOut how soon a domain will have been out for long enough. No event marks that moment
     */
    record Outcome(
            PoolPlan plan,
            List<Blocker> blockers,
            boolean wrote,
            Optional<ApiException> refusal,
            Optional<Duration> untilOut) {
        static Outcome idle(ZonalPool pool, List<Child> children, Blocker blocker) {
            return new Outcome(
                    PoolPlan.idle(pool, children), List.of(blocker), false, Optional.empty(), Optional.empty());
        }
    }

    ChildSync(Children children, EventRecorder events) {
        this.children = children;
        this.pool = children.pool();
        this.events = events;
    }

    /**
     * @param readContext called once the children have been read, so that their Machines show all that they tell of
     * @param pin stops only a new pool: some pins are guesses, and must not halt one that runs
     */
    Outcome run(List<String> domains, Supplier<PoolContext> readContext, Optional<Blocker> pin) {
        List<Child> stored = read(domains);
        PoolContext context = readContext.get();
        List<Child> found = stored.stream().map(context::withMachines).toList();
        Optional<String> removed =
                pool.clusterName().isEmpty() ? Optional.empty() : PolicyResolver.removedCrd(children.api());
        if (removed.isPresent()) {
            return Outcome.idle(pool, found, new Blocker("CrdMissing", removed.get()));
        }
        Optional<String> otherCluster = pool.otherCluster(found);
        if (otherCluster.isPresent()) {
            return Outcome.idle(pool, found, Blocker.clusterChanged(otherCluster.get()));
        }
        DomainStates states = new DomainStates(pool, context, found);
        Adoption adoption = new Adoption(pool, states.domains(), found, toAdopt(found));
        if (adoption.blocker().isPresent()) {
            return Outcome.idle(pool, found, adoption.blocker().get());
        }
        if (!adoption.candidates().isEmpty()) {
            return adopt(adoption, found);
        }
        if (pin.isPresent() && found.isEmpty()) {
            return Outcome.idle(pool, found, pin.get());
        }
        taken.forEach((domain, name) -> blockers.add(Blocker.nameTaken(pool, name)));
        PoolPlan plan = PoolPlan.carryOut(pool, states, found, this::sync);
        if (plan.unplaced() > 0) {
            blockers.add(new Blocker(
                    "Cordoned",
                    "No domain is open, which leaves no place for " + Text.count(plan.unplaced(), "replica") + "."));
        }
        remove(ChildDeletion.next(plan, unchangeable));
        blockers.addAll(states.notices());
        plan.holds().forEach(blockers::add);
        pin.ifPresent(blockers::add);
        return new Outcome(plan, List.copyOf(blockers), wrote, refusals.stream().findFirst(), states.untilOut());
    }

    /** The list misses a child that has lost its label, and whatever else has a child's name. */
    private List<Child> read(List<String> domains) {
        Map<String, Child> found = new TreeMap<>();
        children.list().forEach(child -> found.put(child.name(), child));
        pool.recordedChildren().stream()
                .filter(name -> !found.containsKey(name))
                .flatMap(name -> children.find(name).filter(pool::owns).stream())
                .map(Child::new)
                .toList()
                .forEach(child -> found.put(child.name(), child));
        Set<String> occupied = pool.byDomain(domains, found.values()).keySet();
        for (String domain : domains) {
            String name = ChildNames.name(pool.key().name(), domain);
            Optional<JsonNode> unlisted = occupied.contains(domain) ? Optional.empty() : children.find(name);
            if (unlisted.filter(pool::owns).isPresent()) {
                found.put(name, new Child(unlisted.get()));
            } else if (unlisted.isPresent()) {
                taken.put(domain, name);
            }
        }
        return List.copyOf(found.values());
    }

    private Map<String, Optional<JsonNode>> toAdopt(List<Child> found) {
        return pool.adopts().stream()
                .filter(name -> found.stream().noneMatch(child -> child.name().equals(name)))
                .collect(Collectors.toMap(name -> name, children::find));
    }

    /** The writes bring the next pass, which treats them as any other child. */
    private Outcome adopt(Adoption adoption, List<Child> found) {
        for (Child candidate : adoption.candidates()) {
            children.patch(candidate, adoption.patchFor(candidate));
            announce("Adopted", "Adopted " + candidate.name() + " as the child in " + candidate.domain() + ".");
        }
        return Outcome.idle(pool, found, new Blocker("Adopting", "The pool is taking over spec.adopt."));
    }

    private DomainShare sync(DomainShare share) {
        if (share.inSync()
                || taken.containsKey(share.domain().name())
                || share.child().filter(Child::deleting).isPresent()) {
            return share;
        }
        if (share.heldBack().isPresent()) {
            return scaleOnly(share);
        }
        try {
            Child written = children.apply(share);
            report(share, written);
            return share.syncedTo(written);
        } catch (ApiException e) {
            if (share.outdated() && e.code() == 422 && e.getMessage().contains("immutable")) {
                unchangeable.add(share.domain().name());
            } else {
                refused(share.key().name(), e);
            }
            return scaleOnly(share);
        }
    }

    /** A template that is refused or held back must not stop scaling. */
    private DomainShare scaleOnly(DomainShare share) {
        Child child = share.child().orElse(null);
        if (child == null || child.desired() == share.replicas()) {
            return share;
        }
        try {
            Child scaled = children.scale(child, share.replicas());
            report(share, scaled);
            return share.scaledTo(scaled);
        } catch (ApiException e) {
            refused(child.name(), e);
            return share;
        }
    }

    private void remove(ChildDeletion removal) {
        if (removal instanceof ChildDeletion.Wait wait) {
            blockers.add(wait.blocker());
        } else if (removal instanceof ChildDeletion.Retire retire) {
            delete(retire.child(), ChildDeletion.RETIRING, "its domain is gone, and the others are available");
        } else if (removal instanceof ChildDeletion.Replace replace) {
            try {
                children.api()
                        .requireCreatable(children.resource(), replace.share().manifest());
            } catch (ApiException e) {
                refused(replace.child().name(), e);
                return;
            }
            delete(replace.child(), ChildDeletion.REPLACING, "the template changes a field that is immutable");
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
        blockers.add(new Blocker(reason, message));
        announce(reason, message);
    }

    /** A conflict means that what we read is out of date, so the pass ends. Other refusals concern one child. */
    private void refused(String child, ApiException refusal) {
        if (refusal.isConflict()) {
            throw refusal;
        }
        refusals.add(refusal);
        blockers.add(new Blocker("ChildRefused", child + ": " + refusal.getMessage() + "."));
    }

    private void report(DomainShare share, Child after) {
        Child before = share.child().orElse(null);
        if (before == null) {
            announce("Created", "Created " + after.name() + " with " + Text.count(after.desired(), "replica") + ".");
        } else if (!before.templateHash().equals(after.templateHash())) {
            announce("Updated", "Gave " + after.name() + " the new template.");
        } else if (before.desired() != after.desired()) {
            announce("Scaled", "Scaled %s from %d to %d.".formatted(after.name(), before.desired(), after.desired()));
        } else if (Autoscaling.differs(before.object(), after.object())) {
            announce("Updated", "Set cluster-autoscaler's annotations on " + after.name() + ".");
        } else if (!before.resourceVersion().equals(after.resourceVersion())) {
            announce("Repaired", "Undid a change to " + after.name() + ". Change the pool's template instead.");
        }
    }

    private void announce(String reason, String message) {
        wrote = true;
        events.normal(pool.subject(), reason, message);
    }
}
