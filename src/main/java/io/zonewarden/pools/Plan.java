package io.zonewarden.pools;

import io.zonewarden.policy.PlacementPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Desired children against actual ones.
 *
 * @param slots one for each domain, sorted; none while the pool may not act
 * @param surplus children that belong to no slot
 * @param unplaced replicas that no domain may take, because all are cordoned
 */
record Plan(ZonalPool pool, List<Slot> slots, List<Child> surplus, int unplaced) {

    static Plan of(ZonalPool pool, List<String> domains, PlacementPolicy policy, List<Child> children) {
        Map<String, Child> unmatched = new TreeMap<>();
        children.forEach(child -> unmatched.put(child.name(), child));
        Predicate<String> cordoned =
                domain -> pool.keepsMachines() && policy.domain(domain).cordoned();
        Map<String, Child> byDomain = new HashMap<>();
        List<Split.Claim> claims = new ArrayList<>();
        for (String domain : domains) {
            Child child = unmatched.remove(ChildNames.name(pool.key().name(), domain));
            if (child != null) {
                byDomain.put(domain, child);
            }
            PlacementPolicy.Domain settings = policy.domain(domain);
            claims.add(new Split.Claim(
                    domain, settings.weight(), cordoned.test(domain) ? current(child) : Integer.MAX_VALUE));
        }
        Map<String, Integer> shares = Split.of(pool.replicas(), claims);
        // A child shrinks only by what the others have already been given.
        List<Split.Claim> given = new ArrayList<>();
        shares.forEach((domain, share) -> {
            Child child = byDomain.get(domain);
            int limit = child != null && pool.autoscales(child) ? share : current(child);
            given.add(new Split.Claim(domain, policy.domain(domain).weight(), limit));
        });
        Map<String, Integer> kept = Split.of(pool.replicas(), given);
        List<Slot> slots = new ArrayList<>();
        shares.forEach((domain, share) -> slots.add(
                slot(pool, domain, share, kept.getOrDefault(domain, 0), cordoned.test(domain), byDomain.get(domain))));
        int placed = shares.values().stream().mapToInt(Integer::intValue).sum();
        return new Plan(pool, List.copyOf(slots), List.copyOf(unmatched.values()), pool.replicas() - placed);
    }

    /** Writes each slot once, those that gain first, and returns the result. A refused gain shrinks nobody. */
    static Plan carryOut(
            ZonalPool pool,
            List<String> domains,
            PlacementPolicy policy,
            List<Child> children,
            UnaryOperator<Slot> write) {
        Plan first = of(pool, domains, policy, children);
        Map<String, Slot> gainers = new HashMap<>();
        first.slots().stream().filter(Slot::gains).forEach(slot -> gainers.put(slot.domain(), write.apply(slot)));
        List<Child> grown = first.map(slot -> gainers.getOrDefault(slot.domain(), slot))
                .children()
                .toList();
        return of(pool, domains, policy, grown)
                .map(slot -> Optional.ofNullable(gainers.get(slot.domain())).orElseGet(() -> write.apply(slot)));
    }

    /** The plan of a pool that may not act: it only reports its children. */
    static Plan idle(ZonalPool pool, List<Child> children) {
        return new Plan(pool, List.of(), children, 0);
    }

    private Plan map(UnaryOperator<Slot> change) {
        return new Plan(pool, slots.stream().map(change).toList(), surplus, unplaced);
    }

    Stream<Child> children() {
        return Stream.concat(slots.stream().flatMap(slot -> slot.child().stream()), surplus.stream());
    }

    private static int current(@Nullable Child child) {
        return child == null || child.deleting() ? 0 : child.desired();
    }

    private static Slot slot(
            ZonalPool pool, String domain, int share, int kept, boolean cordoned, @Nullable Child child) {
        int first = cordoned
                ? 0
                : Autoscaling.of(pool.template())
                        .map(range -> range.clamp(share))
                        .orElse(share);
        if (child == null) {
            return new Slot(domain, ChildManifest.of(pool, domain, first), first, Optional.empty(), 0);
        }
        return new Slot(
                domain,
                ChildManifest.of(pool, domain, pool.autoscales(child) ? child.desired() : Math.max(share, kept)),
                first,
                Optional.of(child),
                pool.syncedGeneration(child.name()));
    }
}
