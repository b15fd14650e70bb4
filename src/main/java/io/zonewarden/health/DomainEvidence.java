package io.zonewarden.health;

import io.zonewarden.capi.NodeStatus;
import io.zonewarden.text.Text;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What one domain's Machines say about it. Control plane Machines are as good witnesses as workers. */
final class DomainEvidence {
    /** A reason to back off. */
    record Fault(Episode.Cause cause, String reason) {}

    private final List<Member> members;
    private final Optional<Episode> episode;
    private final HealthSettings settings;
    private final Instant now;
    private final List<Member> failedLaunches;
    private final List<Member> withNodes;

    DomainEvidence(List<Member> members, Optional<Episode> episode, HealthSettings settings, Instant now) {
        this.members = members;
        this.episode = episode;
        this.settings = settings;
        this.now = now;
        // A younger Machine that works shows that the domain has recovered since.
        Instant lastSuccess = where(DomainEvidence::works).stream()
                .map(Member::created)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        failedLaunches =
                where(member -> failedToLaunch(member) && !member.created().isBefore(lastSuccess) && !spent(member));
        withNodes = where(member ->
                !member.deleting() && (member.node().up() || member.node().down()) && !spent(member));
    }

    Optional<Episode> episode() {
        return episode;
    }

    boolean occupied() {
        return members.stream().anyMatch(member -> !member.deleting());
    }

    Optional<Fault> fault() {
        return launchFault(failedLaunches).or(this::nodeFault);
    }

    Optional<Fault> nodeFault() {
        List<Member> down = withNodes.stream().filter(this::downForLong).toList();
        return down.size() * 2 > withNodes.size()
                ? Optional.of(new Fault(
                        Episode.Cause.NODES,
                        down.size() + " of " + Text.count(withNodes.size(), "Node") + " not ready: " + names(down)))
                : Optional.empty();
    }

    /** Stricter than having no fault, so that the last domain to show a common failure vouches for nobody. */
    boolean doesWell() {
        Instant halfway = now.minus(settings.provisionTimeout().dividedBy(2));
        return episode.filter(Episode::active).isEmpty()
                && failedLaunches.isEmpty()
                && mostlyUp()
                && members.stream()
                        .noneMatch(member -> member.joining() && member.launchedBy(halfway) && !spent(member));
    }

    Optional<Fault> trialFault() {
        return launchFault(failedLaunches.stream().filter(this::onTrial).toList());
    }

    Optional<Member> trialSuccess() {
        return where(member -> onTrial(member) && works(member)).stream().findFirst();
    }

    boolean trialPending() {
        return members.stream()
                .anyMatch(member ->
                        onTrial(member) && member.joining() && member.launchedBy(now) && !failedToLaunch(member));
    }

    /** Nodes came back, which is more than the dead ones having been deleted. */
    boolean nodesRecoveredSince(Instant began) {
        return mostlyUp()
                && withNodes.stream()
                        .map(Member::node)
                        .anyMatch(node -> node.up() && !node.since().isBefore(began));
    }

    /** Whether something is still there that an ended back-off has answered for. */
    boolean holdsSpentEvidence() {
        return members.stream().anyMatch(this::spent);
    }

    private boolean spent(Member member) {
        if (episode.isEmpty() || episode.get().active()) {
            return false;
        }
        NodeStatus node = member.node();
        boolean downBeforeTheEnd = node.down()
                && episode.get().ended().filter(node.since()::isBefore).isPresent();
        return !onTrial(member) && (failedToLaunch(member) || downBeforeTheEnd);
    }

    private boolean onTrial(Member member) {
        return episode.filter(last -> !member.created().isBefore(last.backOff().until()))
                .isPresent();
    }

    private boolean failedToLaunch(Member member) {
        boolean overdue = !member.deleting() && member.launchedBy(now.minus(settings.provisionTimeout()));
        return member.failed()
                || (member.node().joining() && (overdue || (member.givenUp() && member.launchedBy(now))));
    }

    private boolean downForLong(Member member) {
        return member.node().down() && !member.node().since().isAfter(now.minus(settings.notReadyGrace()));
    }

    private boolean mostlyUp() {
        return withNodes.stream().filter(DomainEvidence::works).count() * 2 > withNodes.size();
    }

    private Optional<Fault> launchFault(List<Member> failures) {
        if (failures.isEmpty()) {
            return Optional.empty();
        }
        String what = failures.stream().allMatch(member -> member.failed() || member.givenUp())
                ? " failed: "
                : " had no ready Node within " + Text.duration(settings.provisionTimeout()) + ": ";
        return Optional.of(
                new Fault(Episode.Cause.LAUNCHES, Text.count(failures.size(), "Machine") + what + names(failures)));
    }

    private List<Member> where(Predicate<Member> test) {
        return members.stream().filter(test).toList();
    }

    private static boolean works(Member member) {
        return member.node().up() && !member.failed();
    }

    private static String names(List<Member> members) {
        return Listing.of(members.stream().map(Member::name).sorted().toList());
    }
}
