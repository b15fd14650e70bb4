package io.zonewarden.pools;

import io.zonewarden.policy.PlacementPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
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
            int current = child == null || child.deleting() ? 0 : child.desired();
            claims.add(new Split.Claim(domain, settings.weight(), cordoned.test(domain) ? current : Integer.MAX_VALUE));
        }
        Map<String, Integer> shares = Split.of(pool.replicas(), claims);
        List<Slot> slots = new ArrayList<>();
        shares.forEach(
                (domain, share) -> slots.add(slot(pool, domain, share, cordoned.test(domain), byDomain.get(domain))));
        int placed = shares.values().stream().mapToInt(Integer::intValue).sum();
        return new Plan(pool, List.copyOf(slots), List.copyOf(unmatched.values()), pool.replicas() - placed);
    }

    /** The plan of a pool that may not act: it only reports its children. */
    static Plan idle(ZonalPool pool, List<Child> children) {
        return new Plan(pool, List.of(), children, 0);
    }

    Plan with(List<Slot> newSlots) {
        return new Plan(pool, List.copyOf(newSlots), surplus, unplaced);
    }

    Stream<Child> children() {
        return Stream.concat(slots.stream().flatMap(slot -> slot.child().stream()), surplus.stream());
    }

    private static Slot slot(ZonalPool pool, String domain, int share, boolean cordoned, @Nullable Child child) {
        int first = cordoned
                ? 0
                : Autoscaling.of(pool.template())
                        .map(range -> range.clamp(share))
                        .orElse(share);
        if (child == null) {
            return new Slot(domain, ChildManifest.of(pool, domain, first), first, Optional.empty(), 0);
        }
        boolean autoscaled = Autoscaling.isMarkedOn(pool.template()) || Autoscaling.isMarkedOn(child.object());
        return new Slot(
                domain,
                ChildManifest.of(pool, domain, autoscaled ? child.desired() : share),
                first,
                Optional.of(child),
                pool.syncedGeneration(child.name()));
    }
}
