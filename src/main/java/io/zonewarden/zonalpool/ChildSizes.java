package io.zonewarden.zonalpool;

import io.zonewarden.zonalpool.PoolDomain.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How many replicas each child should end with, and how many it may have now. A child grows at once, and shrinks only
 * as far as leaves the pool with its replicas, both asked for and available.
 */
final class ChildSizes {
    /** One domain's numbers. */
    static final class Size {
        private final PoolDomain domain;
        private final Optional<Child> child;
        private final boolean autoscaled;
        private final int current;
        private final int working;
        private final int inService;
        private int target;
        private int replicas;

        private Size(ZonalPool pool, PoolDomain domain, Optional<Child> child) {
            Optional<Child> living = child.filter(found -> !found.deleting());
            this.domain = domain;
            this.child = child;
            autoscaled = child.filter(pool::autoscales).isPresent();
            current = living.map(Child::desired).orElse(0);
            working = Math.min(
                    current,
                    living.map(found -> found.working() + found.unseen()).orElse(0));
            inService = Math.min(current, living.map(Child::inService).orElse(0));
        }

        PoolDomain domain() {
            return domain;
        }

        Optional<Child> child() {
            return child;
        }

        int target() {
            return target;
        }

        int replicas() {
            return autoscaled ? child.orElseThrow().desired() : replicas;
        }

        int excess() {
            return autoscaled ? 0 : replicas - target;
        }

        /** What the pool can count on. An autoscaled child's size is not the pool's concern, so it counts as its share. */
        private int available() {
            int seen = child.filter(Child::observed)
                    .map(found -> found.available() + found.unseen())
                    .orElse(0);
            return autoscaled ? target : Math.min(working, seen);
        }

        /** At worst, once the replicas that are not in service have gone, the working ones go next. */
        private boolean nextCostsCapacity() {
            return replicas <= inService && inService - replicas < working;
        }

        /** Its replicas come on top of the pool's. */
        private boolean standsApart() {
            return domain.state() == State.OUT || domain.state() == State.PROBING;
        }

        private Split.Claim claim() {
            int closed = domain.state().hasShare() ? current : 0;
            return new Split.Claim(
                    domain.name(), domain.weight(), domain.state() == State.OPEN ? Integer.MAX_VALUE : closed);
        }
    }

    /** The reverse of the order in which {@link Split} deals, after the domains that are to be emptied. */
    private static final Comparator<Size> FULLEST = Comparator.<Size, Boolean>comparing(
                    size -> !size.domain.state().hasShare())
            .thenComparingDouble(size -> (size.replicas - 1.0) / size.domain.weight())
            .thenComparing(size -> size.domain.name());

    private final int wanted;
    private final List<Size> sizes = new ArrayList<>();
    private final int unplaced;

    ChildSizes(ZonalPool pool, DomainStates states, List<Child> children) {
        wanted = pool.replicas();
        Map<String, Child> byDomain =
                pool.byDomain(states.domains().stream().map(PoolDomain::name).toList(), children);
        states.domains()
                .forEach(domain -> sizes.add(new Size(pool, domain, Optional.ofNullable(byDomain.get(domain.name())))));
        deal(pool.scaledDown());
        unplaced = wanted - sizes.stream().mapToInt(size -> size.target).sum();
        for (Size size : sizes) {
            if (size.domain.state() == State.OUT) {
                size.target = Math.min(size.current, wanted);
            }
            if (size.domain.state() == State.PROBING) {
                size.target = Math.min(1, wanted);
            }
            size.replicas = size.standsApart() ? size.target : Math.max(size.target, size.current);
        }
        shrink(states.drainLimit());
    }

    /** Sorted by domain. */
    List<Size> all() {
        return List.copyOf(sizes);
    }

    /** Replicas that no domain may take. */
    int unplaced() {
        return unplaced;
    }

    /** A vanished domain keeps all that it has, and only takes its part in a scale-down. */
    private void deal(boolean scaledDown) {
        List<Size> vanished = sizes.stream()
                .filter(size -> size.domain.state() == State.VANISHED && !size.autoscaled)
                .toList();
        int kept = vanished.stream().mapToInt(size -> size.current).sum();
        List<Size> dealt = new ArrayList<>(sizes);
        boolean keep = !scaledDown && kept <= wanted;
        if (keep) {
            vanished.forEach(size -> size.target = size.current);
            dealt.removeAll(vanished);
        }
        Map<String, Integer> split = Split.of(
                keep ? wanted - kept : wanted, dealt.stream().map(Size::claim).toList());
        dealt.forEach(size -> size.target = split.getOrDefault(size.domain.name(), 0));
    }

    private void shrink(int drainLimit) {
        int spareReplicas = -wanted;
        int spareAvailable = -wanted;
        int drainRoom = drainLimit;
        List<Size> shrinking = new ArrayList<>();
        for (Size size : sizes) {
            if (size.standsApart()) {
                continue;
            }
            spareReplicas += size.autoscaled ? size.target : size.current;
            spareAvailable += size.available();
            if (size.domain.state() == State.DRAINED) {
                drainRoom -= size.child.map(Child::leaving).orElse(0);
            }
            if (size.excess() > 0) {
                shrinking.add(size);
            }
        }
        while (spareReplicas > 0 && !shrinking.isEmpty()) {
            Size size = shrinking.stream().max(FULLEST).orElseThrow();
            boolean costly = size.nextCostsCapacity();
            boolean paced = costly && size.domain.state() == State.DRAINED && size.replicas <= wanted;
            if (size.replicas == size.target || (costly && spareAvailable <= 0) || (paced && drainRoom <= 0)) {
                shrinking.remove(size);
                continue;
            }
            size.replicas--;
            spareReplicas--;
            spareAvailable -= costly ? 1 : 0;
            drainRoom -= paced ? 1 : 0;
        }
    }
}
