package io.zonewarden.zonalpool;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Desired children against actual ones.
 *
 * @param shares one for each domain, sorted; none while the pool may not act
 * @param surplus children that belong to no share
 * @param unplaced replicas that no domain may take
 */
record PoolPlan(ZonalPool pool, List<DomainShare> shares, List<Child> surplus, int unplaced) {

    static PoolPlan of(ZonalPool pool, DomainStates states, List<Child> children) {
        ChildSizes sizes = new ChildSizes(pool, states, children);
        List<Child> surplus = new ArrayList<>(children);
        sizes.all().forEach(size -> size.child().ifPresent(surplus::remove));
        surplus.sort(Comparator.comparing(Child::name));
        List<DomainShare> shares =
                sizes.all().stream().map(size -> DomainShare.of(pool, size)).toList();
        return new PoolPlan(pool, Rollout.pace(pool, states, shares), List.copyOf(surplus), sizes.unplaced());
    }

    /** Writes each share once, those that gain first, and returns the result. A refused gain shrinks nobody. */
    static PoolPlan carryOut(
            ZonalPool pool, DomainStates states, List<Child> children, UnaryOperator<DomainShare> write) {
        PoolPlan first = of(pool, states, children);
        Map<PoolDomain, DomainShare> gainers = new HashMap<>();
        first.shares().stream()
                .filter(DomainShare::gains)
                .forEach(share -> gainers.put(share.domain(), write.apply(share)));
        List<Child> grown = first.map(share -> gainers.getOrDefault(share.domain(), share))
                .children()
                .toList();
        return of(pool, states, grown)
                .map(share -> Optional.ofNullable(gainers.get(share.domain())).orElseGet(() -> write.apply(share)));
    }

    /** The plan of a pool that may not act: it only reports its children. */
    static PoolPlan idle(ZonalPool pool, List<Child> children) {
        return new PoolPlan(pool, List.of(), children, 0);
    }

    private PoolPlan map(UnaryOperator<DomainShare> change) {
        return new PoolPlan(pool, shares.stream().map(change).toList(), surplus, unplaced);
    }

    Stream<Child> children() {
        return Stream.concat(shares.stream().flatMap(share -> share.child().stream()), surplus.stream());
    }

    /** The shares that the pool relies on: all but those of domains that are out. */
    Stream<DomainShare> serving() {
        return shares.stream()
                .filter(share -> share.domain().memory().outSince().isEmpty());
    }

    /** What keeps the children from their shares and from the template. */
    Stream<Blocker> holds() {
        Stream<Blocker> blocked = children()
                .flatMap(child -> child.blocked().stream()
                        .map(why -> new Blocker("ChildBlocked", child.name() + ": " + why + ".")));
        Stream<Blocker> oversized = shares.stream()
                .filter(share -> share.excess() > 0)
                .map(share -> new Blocker(
                        share.domain().state() == PoolDomain.State.DRAINED ? "Draining" : "WaitingForCapacity",
                        "%s keeps %d more than its share until the pool can spare them."
                                .formatted(share.key().name(), share.excess())));
        return Stream.of(blocked, oversized, shares.stream().flatMap(share -> share.heldBack().stream()))
                .flatMap(blockers -> blockers);
    }
}
