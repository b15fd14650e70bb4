package io.zonewarden.health;

import io.zonewarden.capi.Condition;
import io.zonewarden.capi.NodeStatus;
import io.zonewarden.health.Census.Group;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Whether a Cluster has the workers that it wants: first by its MachineDeployments, then by its Nodes. What is broken
 * is unhealthy at once. What is under way is progressing, until it has made no headway for the deadline.
 */
final class SufficientNodes {
    static final String CONDITION = "SufficientNodes";

    private record Finding(Reason reason, String text) {}

    private final Census census;
    private final Map<String, Group> groups;
    private final SortedMap<String, Group> domains;
    private final Sight sight;

    SufficientNodes(Census census, Sight sight) {
        this.census = census;
        this.groups = census.groups();
        this.domains = census.domains();
        this.sight = sight;
    }

    /** @param published the Cluster's condition, which remembers since when it has not been healthy */
    Report judge(Optional<Condition> published, Duration deadline, Instant now) {
        if (!census.deployments().isEmpty()
                && census.workers().isEmpty()
                && census.all().desired() == 0) {
            return report(new Finding(Reason.SCALED_TO_ZERO, ""));
        }
        Optional<Finding> broken = failedMachines().or(this::brokenDeployments);
        Optional<Sight.Blind> blind = blindness();
        if (blind.isPresent()) {
            return broken.map(finding -> Report.uncounted(
                            finding.reason(), finding.text() + " " + blind.get().detail()))
                    .orElse(Report.uncounted(blind.get().reason(), blind.get().detail()));
        }
        if (census.deployments().isEmpty() && census.workers().isEmpty()) {
            return Report.uncounted(
                    Reason.NO_WORKERS,
                    "There are no MachineDeployments and no worker Machines to judge by."
                            + " MachinePools without Machine objects are not checked.");
        }
        boolean stalled = stalled(published, now.minus(deadline));
        return report(broken.or(this::lostNodes)
                .or(() -> change().map(change -> stalled
                        ? new Finding(
                                Reason.DEADLINE_EXCEEDED,
                                "No progress for " + Text.duration(deadline) + ". " + change.text())
                        : change))
                .or(() -> stalled ? Optional.empty() : betweenSteps(published))
                .orElse(new Finding(Reason.NODES_AVAILABLE, "")));
    }

    /** A rollout passes through the desired count after each step. One that rests there has sufficient Nodes. */
    private Optional<Finding> betweenSteps(Optional<Condition> published) {
        return rollout().filter(finding -> HealthState.of(published) == HealthState.PROGRESSING);
    }

    private Optional<Finding> rollout() {
        return finding(Reason.ROLLING_OUT, "Rolling out", deployments(Deployment::rollingOut));
    }

    private Optional<Sight.Blind> blindness() {
        if (sight instanceof Sight.Blind blind) {
            return Optional.of(blind);
        }
        List<String> unseen =
                names(worker -> !worker.deleting() && worker.node().state() == NodeStatus.State.UNSEEN);
        return unseen.isEmpty()
                ? Optional.empty()
                : Optional.of(new Sight.Blind(
                        Reason.UNREACHABLE, "Cluster API cannot inspect the Nodes of " + Listing.of(unseen) + "."));
    }

    private Optional<Finding> failedMachines() {
        return finding(
                Reason.MACHINES_FAILED, "Failed Machines", names(worker -> worker.failed() && !worker.deleting()));
    }

    private Optional<Finding> brokenDeployments() {
        return finding(
                Reason.DEPLOYMENT_UNHEALTHY,
                "Unhealthy MachineDeployments",
                census.deployments().stream()
                        .flatMap(deployment ->
                                fault(deployment).map(why -> deployment.name() + " (" + why + ")").stream())
                        .toList());
    }

    private Optional<String> fault(Deployment deployment) {
        Group group = groups.getOrDefault(deployment.group(), new Group(0, List.of()));
        // Its status trails its Nodes, and by minReadySeconds on purpose: while they all serve, it has the deadline.
        // No deadline can run from an undated condition.
        Predicate<Condition> catchingUp =
                condition -> !group.lacking() && condition.since().isAfter(Instant.EPOCH);
        return deployment
                .fault()
                .or(() -> deployment
                        .unavailable()
                        .filter(Condition::isFalse)
                        .filter(condition -> deployment.observed() && !group.changing() && !catchingUp.test(condition))
                        .map(condition ->
                                deployment.available() + " of " + deployment.desired() + " replicas available"));
    }

    /** A lost Node is forgiven while its group has a replacement, and its domain has another. */
    private Optional<Finding> lostNodes() {
        Predicate<Member> hopeful = member -> member.available() || member.joining();
        Predicate<Group> hasLost = group -> group.count(Member::lost) > 0;
        boolean uncovered =
                groups.values().stream().filter(hasLost).anyMatch(group -> group.count(hopeful) < group.desired())
                        || domains.values().stream().filter(hasLost).anyMatch(domain -> domain.count(hopeful) == 0);
        return uncovered ? Optional.of(new Finding(Reason.NODES_UNAVAILABLE, "")) : Optional.empty();
    }

    private Optional<Finding> change() {
        return finding(
                        Reason.GENERATION_NOT_OBSERVED,
                        "MachineDeployments whose generation is not yet observed",
                        deployments(deployment -> !deployment.observed()))
                .or(this::scaling)
                .or(() -> finding(
                        Reason.SCALING_UP,
                        "MachineDeployments that are not yet available",
                        deployments(deployment -> deployment.unavailable().isPresent())));
    }

    private Optional<Finding> scaling() {
        if (groups.values().stream().noneMatch(Group::changing)) {
            return Optional.empty();
        }
        return rollout()
                .or(() -> Optional.of(
                        groups.values().stream().anyMatch(Group::lacking)
                                ? new Finding(Reason.SCALING_UP, "Scaling up.")
                                : new Finding(Reason.SCALING_DOWN, "Scaling down.")));
    }

    /** A long rollout is fine while workers keep arriving or leaving. Replacements that never join are no headway. */
    private boolean stalled(Optional<Condition> published, Instant cutoff) {
        Stream<Instant> waitingSince = Stream.of(
                        published.filter(Condition::isFalse).map(Condition::since).stream(),
                        census.where(Member::joining).map(Member::created),
                        census.workers().stream().flatMap(worker -> worker.deletionBegan().stream()),
                        census.deployments().stream()
                                .flatMap(deployment -> deployment.unavailable().stream())
                                .map(Condition::since))
                .flatMap(times -> times)
                .filter(Instant.EPOCH::isBefore);
        boolean headway = census.where(worker -> worker.node().up())
                .anyMatch(worker ->
                        worker.deletionBegan().orElse(worker.created()).isAfter(cutoff));
        return !headway && waitingSince.anyMatch(since -> !since.isAfter(cutoff));
    }

    private Report report(Finding finding) {
        Report.Counts all = census.all().counts();
        SortedMap<String, Report.Counts> counts = new TreeMap<>();
        domains.forEach((name, domain) -> counts.put(name, domain.counts()));
        List<Report.Fault> faults = census.where(worker -> !worker.available())
                .sorted(Comparator.comparing(worker -> worker.joining() || worker.deleting()))
                .map(worker -> new Report.Fault(worker.name(), worker.domain(), worker.trouble()))
                .toList();
        List<String> lacking = counts.entrySet().stream()
                .filter(domain ->
                        domain.getValue().available() < domain.getValue().desired())
                .map(domain -> domain.getKey() + " (" + domain.getValue().available() + " of "
                        + domain.getValue().desired() + " available)")
                .toList();
        Stream<String> sentences = Stream.of(
                finding.text(),
                all.available() + " of " + all.desired() + " desired workers available, " + all.registered()
                        + " registered.",
                sentence("Domains short of Nodes", lacking),
                sentence(
                        "Machines",
                        faults.stream()
                                .map(fault -> fault.machine() + " (" + fault.trouble() + ")")
                                .toList()),
                sight instanceof Sight.SecondHand
                        ? "Judged from Machines' node references and conditions; the workload cluster is not read."
                        : "");
        String detail =
                String.join(" ", sentences.filter(text -> !text.isEmpty()).toList());
        return new Report(finding.reason(), detail, Optional.of(all), counts, faults);
    }

    private List<String> names(Predicate<Member> test) {
        return census.where(test).map(Member::name).toList();
    }

    private List<String> deployments(Predicate<Deployment> test) {
        return census.deployments().stream().filter(test).map(Deployment::name).toList();
    }

    private static Optional<Finding> finding(Reason reason, String heading, List<String> offenders) {
        return offenders.isEmpty() ? Optional.empty() : Optional.of(new Finding(reason, sentence(heading, offenders)));
    }

    private static String sentence(String heading, List<String> items) {
        return items.isEmpty() ? "" : heading + ": " + Listing.of(items) + ".";
    }
}
