package io.zonewarden.zonalpool;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.BlockReason;
import io.zonewarden.resilience.disruption.Budget;
import io.zonewarden.resilience.disruption.Eligibility;
import io.zonewarden.resilience.disruption.EligibilityCheck;
import io.zonewarden.resilience.disruption.MoveBlockers;
import io.zonewarden.zonalpool.PoolDomain.Memory;
import io.zonewarden.zonalpool.PoolDomain.State;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Decides the state of each of a pool's domains, and says why where that keeps the pool from its spec. */
final class DomainStates {
    private static final String NOT_ASSIGNING = "the mode is Audit or Off";

    private final ZonalPool pool;
    private final PoolContext context;
    private final PlacementPolicy.OutageSpec outage;
    private final Instant now;
    private final boolean acts;

    /** Only for a pool of Machines. */
    private final Optional<DomainHealth> health;

    private final List<PoolDomain> domains = new ArrayList<>();
    private final List<Blocker> notices = new ArrayList<>();
    private boolean drainsPaused;

    DomainStates(ZonalPool pool, PoolContext context, List<Child> children) {
        this.pool = pool;
        this.context = context;
        this.outage = context.policy().outage();
        this.now = context.now().truncatedTo(ChronoUnit.SECONDS);
        this.acts = Mode.of(
                        Machine.of(pool.template().at("/spec/template")),
                        context.policy(),
                        context.settings().defaultMode())
                .assigns();
        this.health = context.cluster().map(DomainHealth::of);
        Map<String, Child> byDomain = pool.byDomain(context.domains(), children);
        Set<String> names = new TreeSet<>(context.domains());
        if (pool.listedDomains().isEmpty()) {
            byDomain.values().removeIf(child -> child.deleting() && !names.contains(child.domain()));
            names.addAll(byDomain.keySet());
        }
        names.forEach(name -> judge(name, Optional.ofNullable(byDomain.get(name))));
    }

    /** Sorted by name. One that has been unpublished for the grace period is not among them. */
    List<PoolDomain> domains() {
        return List.copyOf(domains);
    }

    List<Blocker> notices() {
        return List.copyOf(notices);
    }

    /** Whether the mode lets us replace or remove Machines for a reason that the pool's spec does not state. */
    boolean acts() {
        return acts;
    }

    /** How many working Machines a drain may be deleting at once. */
    int drainLimit() {
        return context.cluster()
                .filter(state -> !drainsPaused)
                .map(state -> Budget.movesLeft(state, pool.key().name()))
                .orElse(0);
    }

    /** How soon a domain will have been out for {@code after}. */
    Optional<Duration> untilOut() {
        return health.stream()
                .filter(any -> outage.replaces())
                .flatMap(seen -> seen.failures(Duration.ZERO).stream())
                .map(out -> Duration.between(context.now(), out.since().plus(outage.after())))
                .filter(left -> !left.isNegative())
                .min(Comparator.naturalOrder());
    }

    private void judge(String name, Optional<Child> child) {
        Memory before = pool.memoryOf(name);
        Optional<Instant> vanishedSince = context.domains().contains(name)
                ? Optional.empty()
                : before.vanishedSince().or(() -> Optional.of(now));
        Optional<Instant> outSince = outSince(name, before.outSince(), child);
        Optional<State> displaced = pool.keepsMachines()
                ? drained(name, child).or(() -> outSince.map(since -> out(name, since, child)))
                : Optional.empty();
        Optional<Instant> end =
                vanishedSince.map(since -> since.plus(context.settings().domainGracePeriod()));
        if (end.filter(time -> !now.isBefore(time)).isPresent() && !displaced.equals(Optional.of(State.OUT))) {
            return;
        }
        end.ifPresent(time -> notice(
                "DomainVanished",
                "The Cluster no longer publishes %s. Its child is kept, and does not grow, until %s. To remove it sooner, list the other domains in spec.domains."
                        .formatted(name, time)));
        PlacementPolicy.Domain settings = context.policy().domain(name);
        boolean closed = pool.keepsMachines() && settings.cordoned();
        State state = displaced.orElse(end.isPresent() ? State.VANISHED : closed ? State.CORDONED : State.OPEN);
        domains.add(new PoolDomain(
                name, context.zonePrefix() + name, settings.weight(), state, new Memory(vanishedSince, outSince)));
    }

    /** It takes {@code after} to begin and {@code after} to end, so a domain that flaps changes nothing. */
    private Optional<Instant> outSince(String name, Optional<Instant> before, Optional<Child> child) {
        if (isShifted(name)) {
            return before.or(() -> Optional.of(now));
        }
        if (!pool.keepsMachines() || !outage.replaces()) {
            return Optional.empty();
        }
        DomainHealth seen = health.orElseThrow();
        Optional<Instant> unfitSince =
                Optional.ofNullable(seen.unfit().get(name)).map(DomainHealth.Unfit::since);
        boolean out = unfitSince.isPresent()
                && (seen.failure(name, outage.after()).isPresent()
                        || (!unfitSince.get().plus(outage.after()).isAfter(now) && hasLostEveryNode(child)));
        if (!acts) {
            if (out) {
                notice("DomainOut", name + " is out. The others would make up its share, but " + NOT_ASSIGNING + ".");
            }
            return Optional.empty();
        }
        if (seen.blind() || unfitSince.isPresent()) {
            return out ? before.or(() -> Optional.of(now)) : before;
        }
        // Only an Outage stays open without a Machine to show for it.
        boolean closed = before.isPresent()
                && Optional.ofNullable(context.cluster()
                                .orElseThrow()
                                .context()
                                .outages()
                                .get(name))
                        .flatMap(last -> last.status().back())
                        .filter(back -> !back.isBefore(before.get()))
                        .isPresent();
        return closed || child.map(Child::empty).orElse(true) || seen.wellFor(name, outage.after())
                ? Optional.empty()
                : before;
    }

    private boolean isShifted(String name) {
        return acts
                && pool.keepsMachines()
                && context.cluster()
                        .filter(state -> state.context().shifted().contains(name))
                        .isPresent();
    }

    private static boolean hasLostEveryNode(Optional<Child> child) {
        return withNodes(child).isEmpty();
    }

    private static List<Machine> withNodes(Optional<Child> child) {
        return child.stream()
                .flatMap(found -> found.below().machines().stream())
                .filter(machine -> machine.health().hasNode())
                .toList();
    }

    /** A hold expires only on a fresh status, and a forged mark is not enough: the Node must be dead too. */
    private State out(String name, Instant since, Optional<Child> child) {
        if (isShifted(name)) {
            notice("DomainOut", name + " is shifted, so the others make up its share. Its Machines are kept.");
            return State.OUT;
        }
        Instant end = since.plus(outage.keepFor());
        notice(
                "DomainOut",
                "%s is out, so the others make up its share until it has been back for %s. Its Machines are kept until %s."
                        .formatted(name, Text.duration(outage.after()), end));
        if (now.isBefore(end)
                || health.orElseThrow().blind()
                || child.flatMap(found -> found.below().staying()).isPresent()) {
            return State.OUT;
        }
        if (hasLostEveryNode(child)) {
            return State.PROBING;
        }
        return withNodes(child).stream()
                        .allMatch(
                                machine -> machine.deleting() || (machine.node().down() && Holds.hasExpired(machine)))
                ? State.ABANDONED
                : State.OUT;
    }

    private Optional<State> drained(String name, Optional<Child> child) {
        if (!context.policy().domain(name).drain()) {
            return Optional.empty();
        }
        Optional<Child> occupied = child.filter(found -> !found.empty());
        if (occupied.isEmpty()) {
            return Optional.of(State.DRAINED);
        }
        Eligibility eligibility = acts
                ? EligibilityCheck.ofZonalChild(occupied.get().below())
                : Eligibility.blocked(BlockReason.MODE_OFF, NOT_ASSIGNING);
        if (eligibility instanceof Eligibility.Blocked blocked) {
            notice("DrainHeld", name + " is cordoned and not drained: " + blocked.text() + ".");
            return Optional.empty();
        }
        if (MoveBlockers.ofDrains(health.orElseThrow(), context.policy(), Duration.ZERO)
                instanceof Eligibility.Blocked blocked) {
            drainsPaused = true;
            notice("DrainHeld", "The drain of " + name + " is paused, as " + blocked.text() + ".");
        }
        return Optional.of(State.DRAINED);
    }

    private void notice(String reason, String message) {
        notices.add(new Blocker(reason, message));
    }
}
