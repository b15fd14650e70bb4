package io.zonewarden.health;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.health.DomainEvidence.Fault;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Which of a Cluster's domains back off now. One does when it fails while another does well: a failure that all share
 * is the Cluster's, and avoiding domains would not mend it.
 */
final class BackOffDecision {
    private static final int MAX_DOUBLINGS = 20;

    /** @param imposed the cause of a back-off that begins or is renewed; empty for one that is lifted */
    record Change(Optional<Episode.Cause> imposed, String message) {}

    private final HealthSettings settings;
    private final Instant now;
    private final boolean anotherDoesWell;
    private final List<Episode> episodes = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();

    /** @param domains those that the Cluster publishes; any other is forgotten */
    BackOffDecision(
            List<String> domains, List<Member> members, List<Episode> before, HealthSettings settings, Instant now) {
        this.settings = settings;
        this.now = now;
        Map<String, List<Member>> byDomain = members.stream().collect(groupingBy(Member::domain));
        Map<String, DomainEvidence> evidence = new TreeMap<>();
        for (String domain : domains) {
            Optional<Episode> last = before.stream()
                    .filter(episode -> episode.domain().equals(domain))
                    .findFirst();
            evidence.put(domain, new DomainEvidence(byDomain.getOrDefault(domain, List.of()), last, settings, now));
        }
        anotherDoesWell = evidence.values().stream().anyMatch(DomainEvidence::doesWell);
        List<DomainEvidence> occupied =
                evidence.values().stream().filter(DomainEvidence::occupied).toList();
        boolean alike = occupied.size() > 1
                && occupied.stream().allMatch(domain -> domain.fault().isPresent());
        evidence.forEach((domain, its) -> {
            Optional<Episode> active = its.episode().filter(Episode::active);
            if (active.isEmpty()) {
                watch(domain, its);
            } else if (alike && its.occupied()) {
                announceLifting(domain, "every domain fails alike");
            } else {
                review(active.get(), its);
            }
        });
    }

    /** Sorted by domain. */
    List<Episode> episodes() {
        return List.copyOf(episodes);
    }

    List<Change> changes() {
        return List.copyOf(changes);
    }

    private void watch(String domain, DomainEvidence evidence) {
        Optional<Episode> recent = evidence.episode()
                .filter(last -> last.ended()
                        .filter(ended -> now.isBefore(ended.plus(settings.maxBackOff())))
                        .isPresent());
        Optional<Fault> fault = evidence.fault().filter(found -> anotherDoesWell);
        if (fault.isPresent()) {
            impose(domain, fault.get(), recent);
        } else if (recent.isPresent() || evidence.holdsSpentEvidence()) {
            evidence.episode().ifPresent(episodes::add);
        }
    }

    private void review(Episode episode, DomainEvidence evidence) {
        Instant until = episode.backOff().until();
        if (now.isBefore(until)) {
            episodes.add(episode);
            return;
        }
        Optional<Fault> trialFault = evidence.trialFault();
        Optional<Member> success = evidence.trialSuccess();
        if (trialFault.isPresent()) {
            impose(episode.domain(), trialFault.get(), Optional.of(episode));
        } else if (success.isPresent()) {
            lift(episode, "the Machine " + success.get().name() + " has a ready Node");
        } else if (evidence.trialPending()) {
            episodes.add(episode);
        } else if (episode.cause() == Episode.Cause.NODES && evidence.nodesRecoveredSince(episode.began())) {
            lift(episode, "its Nodes are ready again");
        } else if (now.isBefore(until.plus(settings.maxBackOff()))) {
            episodes.add(episode);
        } else {
            evidence.nodeFault()
                    .filter(fault -> anotherDoesWell)
                    .ifPresentOrElse(
                            fault -> impose(episode.domain(), fault, Optional.of(episode)),
                            () -> lift(episode, "no Machine has tried it for " + Text.duration(settings.maxBackOff())));
        }
    }

    private void impose(String domain, Fault fault, Optional<Episode> previous) {
        int repeats = previous.map(last -> last.backOff().strikes()).orElse(0);
        Duration doubled = settings.firstBackOff().multipliedBy(1L << Math.min(repeats, MAX_DOUBLINGS));
        Duration length = doubled.compareTo(settings.maxBackOff()) < 0 ? doubled : settings.maxBackOff();
        // Whole seconds, like the creation times that it is compared with; rounded up, so no older Machine is a trial.
        Instant began = now.truncatedTo(ChronoUnit.SECONDS);
        Instant until = began.plus(length).plusMillis(999).truncatedTo(ChronoUnit.SECONDS);
        episodes.add(new Episode(
                new BackOff(domain, until, repeats + 1, fault.reason()), fault.cause(), began, Optional.empty()));
        changes.add(new Change(
                Optional.of(fault.cause()),
                "Domain " + domain + " backs off for " + Text.duration(length) + ": " + fault.reason() + "."));
    }

    private void lift(Episode episode, String why) {
        episodes.add(episode.endedAt(now));
        announceLifting(episode.domain(), why);
    }

    private void announceLifting(String domain, String why) {
        changes.add(new Change(Optional.empty(), "Domain " + domain + " is in use again: " + why + "."));
    }
}
