package io.zonewarden.resilience.health;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which of a Cluster's domains back off now. One where a pool's launches fail does so for that pool, while another domain
 * is healthy for it: a failure that all share is the pool's own, and avoiding domains would not mend it.
 */
final class BackOffDecision {
    private static final int MAX_DOUBLINGS = 20;
    private static final String ALIKE = "every domain fails alike";

    /** @param imposed it begins or is renewed, as opposed to being lifted */
    record Change(boolean imposed, String message) {}

    private final List<String> domains;
    private final Map<String, List<Machine>> byDomain;
    private final List<BackOffEntry> before;
    private final DomainHealth health;
    private final Map<String, Outage> outages;
    private final Set<String> out;
    private final Settings settings;
    private final Instant now;
    private final List<BackOffEntry> entries = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();

    /**
     * @param domains those that the Cluster publishes; any other is forgotten
     * @param machines with what {@link LaunchTracker} knows of them
     * @param outages the latest of each domain
     */
    BackOffDecision(
            List<String> domains,
            List<Machine> machines,
            DomainHealth health,
            Map<String, Outage> outages,
            List<BackOffEntry> before,
            Settings settings,
            Instant now) {
        this.domains = domains;
        this.byDomain = machines.stream().collect(groupingBy(Machine::zone));
        this.before = before;
        this.health = health;
        this.outages = outages;
        this.out = health.out(Duration.ZERO).keySet();
        this.settings = settings;
        this.now = now;
        domains.forEach(this::judgeInherited);
        Stream.concat(
                        machines.stream()
                                .filter(machine -> machine.failedToLaunch(settings.provisionTimeout(), now))
                                .map(Machine::pool),
                        before.stream().map(BackOffEntry::pool))
                .filter(pool -> !pool.isEmpty())
                .distinct()
                .sorted()
                .forEach(this::judgeLaunches);
        leaveADomain("");
    }

    /** Sorted by domain, and the whole Cluster's before a pool's. */
    List<BackOffEntry> entries() {
        return entries.stream()
                .sorted(Comparator.comparing(BackOffEntry::domain).thenComparing(BackOffEntry::pool))
                .toList();
    }

    List<Change> changes() {
        return List.copyOf(changes);
    }

    /** Earlier releases backed a domain off for the whole Cluster, and their replicas read that until the upgrade is over. */
    private void judgeInherited(String domain) {
        LaunchEvidence trials = evidence(domain, "");
        BackOffEntry entry = trials.entry().filter(BackOffEntry::active).orElse(null);
        if (entry == null) {
            return;
        }
        if (entry.cause() == BackOffEntry.Cause.NODES) {
            if (out.contains(domain) && !health.backSince(domain, entry.began(), settings.notReadyGrace())) {
                entries.add(entry);
            }
        } else if (trials.trialFault().isEmpty()) {
            // After a failed trial, the back-off of that Machine's pool takes over.
            review(entry, trials);
        }
    }

    private void judgeLaunches(String pool) {
        Map<String, LaunchEvidence> evidence = new TreeMap<>();
        domains.forEach(domain -> evidence.put(domain, evidence(domain, pool)));
        Predicate<String> faulty =
                domain -> Objects.requireNonNull(evidence.get(domain)).fault().isPresent();

        // After a confirmed failure, a domain that has no Node yet is worth a try too.
        boolean confirmed = evidence.values().stream().anyMatch(LaunchEvidence::confirmed);
        boolean anotherIsHealthy = domains.stream()
                .anyMatch(domain -> Objects.requireNonNull(evidence.get(domain)).healthy()
                        && !out.contains(domain)
                        && !isClosed(domain, "")
                        && (confirmed ? !health.mostlyDown(domain) : health.mostlyUp(domain)));
        // While there is a domain to turn to, lifting a back-off would only have it imposed again at once.
        boolean alike = !anotherIsHealthy
                && failAlike(
                        domain -> Objects.requireNonNull(evidence.get(domain)).occupied(), faulty);
        boolean failsInItsLastDomain = !anotherIsHealthy
                && evidence.values().stream()
                        .anyMatch(its -> its.fault().isPresent()
                                && its.entry().filter(BackOffEntry::active).isEmpty());
        evidence.forEach((domain, its) -> {
            BackOffEntry entry = its.entry().filter(BackOffEntry::active).orElse(null);
            Optional<BackOffEntry> recent = its.entry().filter(this::isRecent);
            if (entry == null && anotherIsHealthy && faulty.test(domain)) {
                impose(domain, pool, its.fault().orElseThrow(), recent);
            } else if (entry == null) {
                its.entry()
                        .filter(last -> recent.isPresent() || its.holdsCountedEvidence())
                        .ifPresent(entries::add);
            } else if (alike && its.occupied()) {
                announceLifting(entry, ALIKE);
            } else if (!now.isBefore(entry.backOff().until())
                    && its.trialFault().isPresent()) {
                impose(domain, pool, its.trialFault().get(), Optional.of(entry));
            } else if (failsInItsLastDomain && its.trialSuccess().isEmpty()) {
                // Lifting it as untried would send the pool round its domains again.
                entries.add(entry.with(scope(domain, pool)));
            } else {
                review(entry.with(scope(domain, pool)), its);
            }
        });
        leaveADomain(pool);
    }

    /** Keeps or lifts a back-off that nothing has renewed. */
    private void review(BackOffEntry entry, LaunchEvidence evidence) {
        Instant until = entry.backOff().until();
        Optional<Machine> success = evidence.trialSuccess();
        Optional<Instant> back = Optional.ofNullable(outages.get(entry.domain()))
                .filter(outage -> !outage.isOut())
                .flatMap(outage -> outage.status().back());
        if (back.filter(entry.began()::isBefore).isPresent()) {
            lift(entry, "its outage is over");
        } else if (now.isBefore(until) || (success.isEmpty() && evidence.trialPending())) {
            entries.add(entry);
        } else if (success.isPresent()) {
            lift(entry, "the Machine " + success.get().name() + " has a ready Node");

        } else if (now.isBefore(until.plus(settings.maxBackOff()))) {
            entries.add(entry);
        } else {
            lift(entry, "no Machine has tried it for " + Text.duration(settings.maxBackOff()));
        }
    }

    /** When an outage closes the last domain that a pool had left, those that are not out must do. */
    private void leaveADomain(String pool) {
        if (domains.stream()
                .allMatch(domain -> out.contains(domain) || isClosed(domain, "") || isClosed(domain, pool))) {
            List<BackOffEntry> lesser = entries.stream()
                    .filter(entry -> entry.active()
                            && !out.contains(entry.domain())
                            && (entry.pool().isEmpty() || entry.pool().equals(pool)))
                    .toList();
            entries.removeAll(lesser);
            lesser.forEach(entry -> announceLifting(entry, "no other domain is left"));
        }
    }

    private boolean failAlike(Predicate<String> occupied, Predicate<String> failing) {
        List<String> inUse = domains.stream().filter(occupied).toList();
        return inUse.size() > 1 && inUse.stream().allMatch(failing);
    }

    private boolean isClosed(String domain, String pool) {
        return entries.stream()
                .anyMatch(entry -> entry.active()
                        && entry.domain().equals(domain)
                        && entry.pool().equals(pool));
    }

    private boolean isRecent(BackOffEntry entry) {
        return entry.ended()
                .filter(ended -> now.isBefore(ended.plus(settings.maxBackOff())))
                .isPresent();
    }

    private LaunchEvidence evidence(String domain, String pool) {
        return new LaunchEvidence(
                byDomain.getOrDefault(domain, List.of()).stream()
                        .filter(machine -> pool.isEmpty() || machine.pool().equals(pool))
                        .toList(),
                before.stream()
                        .filter(entry ->
                                entry.domain().equals(domain) && entry.pool().equals(pool))
                        .findFirst(),
                settings.provisionTimeout(),
                now);
    }

    /** A launch counts as lately if it was no longer ago than a launch may take. */
    private BackOff.Scope scope(String domain, String pool) {
        List<Machine> working = byDomain.getOrDefault(domain, List.of()).stream()
                .filter(machine -> machine.works() && !machine.pool().equals(pool))
                .toList();
        boolean launchedLately =
                working.stream().anyMatch(machine -> !machine.launchedBy(now.minus(settings.provisionTimeout())));
        return new BackOff.Scope(
                pool,
                !launchedLately,
                launchedLately
                        ? Set.of()
                        : working.stream().map(Machine::pool).collect(Collectors.toUnmodifiableSet()));
    }

    private void impose(String domain, String pool, String reason, Optional<BackOffEntry> previous) {
        int repeats = previous.map(last -> last.backOff().strikes()).orElse(0);
        Duration doubled = settings.firstBackOff().multipliedBy(1L << Math.min(repeats, MAX_DOUBLINGS));
        Duration length = doubled.compareTo(settings.maxBackOff()) < 0 ? doubled : settings.maxBackOff();
        // Whole seconds, like the creation times that it is compared with; rounded up, so no older Machine is a trial.
        Instant began = now.truncatedTo(ChronoUnit.SECONDS);
        Instant until = began.plus(length).plusMillis(999).truncatedTo(ChronoUnit.SECONDS);
        BackOffEntry entry = new BackOffEntry(
                new BackOff(domain, until, repeats + 1, reason, scope(domain, pool)),
                BackOffEntry.Cause.LAUNCHES,
                began,
                Optional.empty());
        entries.add(entry);
        changes.add(new Change(
                true,
                "Domain " + domain + " backs off for " + Text.duration(length) + ": " + reason + "." + whose(entry)));
    }

    private void lift(BackOffEntry entry, String why) {
        entries.add(entry.endedAt(now));
        announceLifting(entry, why);
    }

    private void announceLifting(BackOffEntry entry, String why) {
        changes.add(new Change(false, "Domain " + entry.domain() + " is in use again: " + why + "." + whose(entry)));
    }

    private static String whose(BackOffEntry entry) {
        return entry.pool().isEmpty() ? "" : " This concerns " + entry.pool() + ".";
    }

    /** A paused Cluster gives no evidence, so its back-offs run out and none begins. */
    static BackOffDecision of(ClusterState state, NodeObservation observation, LaunchTracker launches) {
        boolean active = state.cluster().active();
        List<Machine> machines = active ? launches.observe(state, observation) : List.of();
        DomainHealth health =
                active ? observation.healthOf(state) : DomainHealth.of(state.context(), List.of(), List.of());
        return new BackOffDecision(
                state.cluster().domainNames(),
                machines,
                health,
                state.context().outages(),
                state.context().recorded(BackOffFormat.RECORDS),
                state.settings(),
                state.now());
    }

    /** Whether time alone may change the decision. */
    boolean waits() {
        return entries.stream().anyMatch(BackOffEntry::active)
                || byDomain.values().stream().flatMap(List::stream).anyMatch(Machine::joining);
    }
}
