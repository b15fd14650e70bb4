package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.health.WorkerCounts.Group;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Whether a Cluster has the workers that it wants: first by its MachineDeployments, then by its Nodes. What is broken
 * is unhealthy at once. What is under way is progressing, until it has stalled for the deadline.
 */
final class SufficientNodes {
    static final String CONDITION = "SufficientNodes";

    private record Finding(HealthReason reason, String text) {}

    private final WorkerCounts counted;
    private final Map<String, Group> groups;
    private final SortedMap<String, Group> domains;
    private final NodeObservation observation;

    private final List<String> outages;

    SufficientNodes(WorkerCounts counted, NodeObservation observation, List<String> outages) {
        this.outages = outages;

        this.counted = counted;
        this.groups = counted.groups();
        this.domains = counted.domains();
        this.observation = observation;
    }

    /** A domain that stays out after its workers were replaced is no fault of a pool that is scaling. */
    static HealthReport judge(ClusterState state, NodeObservation observation) {
        DomainHealth health = observation.healthOf(state);
        Map<String, Outage> recorded = state.context().outages();
        List<String> out = health.out(state.context().outageGrace()).keySet().stream()
                .filter(domain -> health.failure(domain, Duration.ZERO).isPresent()
                        || Objects.requireNonNull(recorded.get(domain))
                                        .status()
                                        .shortage()
                                        .missing()
                                > 0)
                .toList();
        return new SufficientNodes(
                        WorkerCounts.of(state.objects().deployments(), state.machines(), observation), observation, out)
                .judge(state.cluster().sufficientNodes(), state.settings().progressDeadline(), state.now());
    }

    /** @param published the Cluster's condition, which remembers since when it has not been healthy */
    HealthReport judge(Optional<Condition> published, Duration deadline, Instant now) {
        if (!counted.deployments().isEmpty()
                && counted.workers().isEmpty()
                && counted.all().desired() == 0) {
            return report(new Finding(HealthReason.SCALED_TO_ZERO, ""));
        }
        Optional<Finding> broken = failedMachines().or(this::brokenDeployments);
        Optional<NodeObservation.Failed> failed = failureToObserve();
        if (failed.isPresent()) {
            return broken.map(finding -> HealthReport.uncounted(
                            finding.reason(),
                            finding.text() + " " + failed.get().detail()))
                    .orElse(HealthReport.uncounted(
                            failed.get().reason(), failed.get().detail()));
        }
        if (counted.deployments().isEmpty() && counted.workers().isEmpty()) {
            return HealthReport.uncounted(
                    HealthReason.NO_WORKERS,
                    "There are no MachineDeployments and no worker Machines to judge by."
                            + " MachinePools without Machine objects are not checked.");
        }
        boolean stalled = stalled(published, now.minus(deadline));
        return report(broken.or(this::outage)
                .or(() -> lostNodes(now))
                .or(this::unseenNodes)
                .or(() -> change().map(change -> stalled
                        ? new Finding(
                                HealthReason.DEADLINE_EXCEEDED,
                                "No progress for " + Text.duration(deadline) + ". " + change.text())
                        : change))
                .or(() -> stalled ? Optional.empty() : betweenSteps(published))
                .orElse(new Finding(HealthReason.NODES_AVAILABLE, "")));
    }

    /** A rollout passes through the desired count after each step. One that rests there has sufficient Nodes. */
    private Optional<Finding> betweenSteps(Optional<Condition> published) {
        return rollout().filter(finding -> HealthState.of(published) == HealthState.PROGRESSING);
    }

    private Optional<Finding> rollout() {
        return finding(HealthReason.ROLLING_OUT, "Rolling out", deployments(ObservedDeployment::rollingOut));
    }

    private Optional<NodeObservation.Failed> failureToObserve() {
        if (observation instanceof NodeObservation.Failed failed) {
            return Optional.of(failed);
        }
        return unseenNodes()
                .filter(any -> DomainHealth.mostlyUnseen(counted.workers()))
                .map(unseen -> new NodeObservation.Failed(unseen.reason(), unseen.text()));
    }

    private Optional<Finding> unseenNodes() {
        List<String> unseen =
                names(worker -> !worker.deleting() && worker.node().state() == NodeStatus.State.UNSEEN);
        return unseen.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding(
                        HealthReason.UNREACHABLE,
                        "Cluster API cannot inspect the Nodes of " + Text.list(unseen) + "."));
    }

    private Optional<Finding> failedMachines() {
        return finding(
                HealthReason.MACHINES_FAILED,
                "Failed Machines",
                names(worker -> worker.health().failed() && !worker.deleting()));
    }

    private Optional<Finding> brokenDeployments() {
        return finding(
                HealthReason.DEPLOYMENT_UNHEALTHY,
                "Unhealthy MachineDeployments",
                counted.deployments().stream()
                        .flatMap(deployment ->
                                fault(deployment).map(why -> deployment.name() + " (" + why + ")").stream())
                        .toList());
    }

    private Optional<String> fault(ObservedDeployment deployment) {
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

    /** An outage is forgiven only once every pool is whole, and has no worker left in the domain. */
    private Optional<Finding> outage() {
        boolean lacking = groups.values().stream().anyMatch(Group::lacking);
        return outages.stream()
                .filter(outage -> lacking || domains.containsKey(outage))
                .findAny()
                .map(outage -> new Finding(HealthReason.NODES_UNAVAILABLE, ""));
    }

    /** A lost Node is forgiven while its group has a replacement, and its domain has another. */
    private Optional<Finding> lostNodes(Instant now) {
        Predicate<Machine> availableOrJoining = member -> WorkerCounts.isAvailable(member) || member.joining();
        Predicate<Group> hasLost = group -> group.count(member -> isLost(member, now)) > 0;
        boolean uncovered = groups.values().stream()
                        .filter(hasLost)
                        .anyMatch(group -> group.count(availableOrJoining) < group.desired())
                || domains.values().stream()
                        .filter(hasLost)
                        .filter(domain -> domain.desired() > 0)
                        .anyMatch(domain -> domain.count(availableOrJoining) == 0);
        return uncovered ? Optional.of(new Finding(HealthReason.NODES_UNAVAILABLE, "")) : Optional.empty();
    }

    private Optional<Finding> change() {
        return finding(
                        HealthReason.GENERATION_NOT_OBSERVED,
                        "MachineDeployments whose generation is not yet observed",
                        deployments(deployment -> !deployment.observed()))
                .or(this::scaling)
                .or(() -> finding(
                        HealthReason.SCALING_UP,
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
                                ? new Finding(HealthReason.SCALING_UP, "Scaling up.")
                                : new Finding(HealthReason.SCALING_DOWN, "Scaling down.")));
    }

    /** A long rollout is fine while workers keep arriving or leaving. Replacements that never join are no progress. */
    private boolean stalled(Optional<Condition> published, Instant cutoff) {
        Stream<Instant> waitingSince = Stream.of(
                        published.filter(Condition::isFalse).map(Condition::since).stream(),
                        counted.where(Machine::joining).map(Machine::created),
                        counted.workers().stream().flatMap(worker -> worker.health().deletionBegan().stream()),
                        counted.deployments().stream()
                                .flatMap(deployment -> deployment.unavailable().stream())
                                .map(Condition::since))
                .flatMap(times -> times)
                .filter(Instant.EPOCH::isBefore);
        boolean progress = counted.where(worker -> worker.node().up())
                .anyMatch(worker ->
                        worker.health().deletionBegan().orElse(worker.created()).isAfter(cutoff));
        return !progress && waitingSince.anyMatch(since -> !since.isAfter(cutoff));
    }

    private HealthReport report(Finding finding) {
        HealthReport.Counts all = counted.all().counts();
        SortedMap<String, HealthReport.Counts> counts = new TreeMap<>();
        domains.forEach((name, domain) -> counts.put(name, domain.counts()));
        List<HealthReport.Fault> faults = counted.where(worker -> !WorkerCounts.isAvailable(worker))
                .sorted(Comparator.comparing(worker -> worker.joining() || worker.deleting()))
                .map(worker -> new HealthReport.Fault(worker.name(), worker.zone(), trouble(worker)))
                .toList();
        List<String> lacking = counts.entrySet().stream()
                .filter(domain ->
                        domain.getValue().available() < domain.getValue().desired())
                .map(domain -> domain.getKey() + " (" + domain.getValue().available() + " of "
                        + domain.getValue().desired() + " available)")
                .toList();
        Stream<String> sentences = Stream.of(
                finding.text(),
                sentence("Domains that are out", outages),
                all.available() + " of " + all.desired() + " desired workers available, " + all.registered()
                        + " registered.",
                sentence("Domains short of Nodes", lacking),
                sentence(
                        "Machines",
                        faults.stream()
                                .map(fault -> fault.machine() + " (" + fault.trouble() + ")")
                                .toList()),
                observation instanceof NodeObservation.FromMachines
                        ? "Judged from Machines' node references and conditions; the workload cluster is not read."
                        : "");
        String detail =
                String.join(" ", sentences.filter(text -> !text.isEmpty()).toList());
        return new HealthReport(finding.reason(), detail, Optional.of(all), counts, faults);
    }

    private List<String> names(Predicate<Machine> test) {
        return counted.where(test).map(Machine::name).toList();
    }

    private List<String> deployments(Predicate<ObservedDeployment> test) {
        return counted.deployments().stream()
                .filter(test)
                .map(ObservedDeployment::name)
                .toList();
    }

    private static Optional<Finding> finding(HealthReason reason, String heading, List<String> offenders) {
        return offenders.isEmpty() ? Optional.empty() : Optional.of(new Finding(reason, sentence(heading, offenders)));
    }

    private static String sentence(String heading, List<String> items) {
        return items.isEmpty() ? "" : heading + ": " + Text.list(items) + ".";
    }

    private static boolean isLost(Machine worker, Instant now) {
        return worker.isDead(now) || (!worker.deleting() && worker.node().state() == NodeStatus.State.CORDONED);
    }

    /** What keeps it from serving, in a word or two. */
    private static String trouble(Machine worker) {
        if (worker.deleting() || worker.health().failed()) {
            return worker.deleting() ? "being deleted" : "failed";
        }
        return switch (worker.node().state()) {
            case AWAITED -> "no Node yet";
            case STARTING -> "Node starting";
            case READY -> "none";
            case CORDONED -> "Node cordoned";
            case NOT_READY -> "Node not ready";
            case MISSING -> "Node missing";
            case UNSEEN -> "Node not seen";
        };
    }
}
