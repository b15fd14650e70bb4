package io.zonewarden.cli.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.cordon.DrillShift;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.LossForecast;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One drill from its question to its verdict. The service does the shift, and this watches with the user's own rights. */
final class Drill {
    /** The shift outlasts what the command needs of it by so much, and ends then if the command has been killed. */
    private static final Duration MARGIN = Duration.ofSeconds(30);

    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(10);

    /**
     * @param tolerance for how long a workload may be short while nothing about it changes
     * @param check says why the user's own check has failed
     * @param pause waits for the next look
     */
    record Terms(
            Duration deadline,
            Duration hold,
            Duration tolerance,
            Supplier<Optional<String>> check,
            Runnable pause,
            Consumer<String> progress) {}

    private final List<String> failures = new ArrayList<>();
    private final LiveClusters live;
    private final WorkloadAccess access;
    private final Key cluster;
    private final String domain;
    private final Terms terms;
    private final DrillShift shift;
    private Optional<Duration> timeToRecover = Optional.empty();
    private Optional<Outage> outage = Optional.empty();
    private Instant lastSeen = Instant.MIN;
    private Instant lastChecked = Instant.MIN;

    Drill(LiveClusters live, WorkloadAccess access, Key cluster, String domain, Terms terms) {
        this.live = live;
        this.access = access;
        this.cluster = cluster;
        this.domain = domain;
        this.terms = terms;
        this.shift = new DrillShift(live, cluster, domain);
    }

    DrillReport run() {
        ClusterState state = read();
        Optional<String> notNow = whyNotNow(state);
        if (notNow.isPresent()) {
            return DrillReport.refused(cluster, domain, now(), List.of("It cannot begin, as " + notNow.get() + "."));
        }
        WorkloadSnapshot snapshot;
        try {
            snapshot = look(state);
        } catch (WorkloadUnreachableException e) {
            return DrillReport.refused(cluster, domain, now(), List.of(e.getMessage()));
        }
        List<String> refusals = new ArrayList<>();
        LossForecast forecast = new LossForecast(state, snapshot, domain, shift.replaced(state), true);
        for (LossForecast.Fate fate : forecast.fates()) {
            fate.obstacle()
                    .or(() -> forecast.blockingBudget(fate))
                    .ifPresent(obstacle ->
                            refusals.add(fate.workload().name() + " could not leave: " + obstacle.text() + "."));
        }
        if (refusals.isEmpty()) {
            terms.check().get().ifPresent(why -> refusals.add("Even before the drill, " + why + "."));
        }
        return refusals.isEmpty()
                ? carryOut(new DrillWatch(state, snapshot, domain))
                : DrillReport.refused(cluster, domain, now(), refusals);
    }

    /** For an interrupted command. */
    void abandon() {
        shift.lift();
    }

    private Optional<String> whyNotNow(ClusterState state) {
        if (!state.policy().cordonsOf(domain).isEmpty()) {
            return Optional.of(
                    domain + " is " + state.policy().cordonsOf(domain).get(0).describe());
        }
        if (state.context().outages().values().stream().anyMatch(Outage::isOpen)
                || !DomainHealth.of(state).unfit().isEmpty()) {
            return Optional.of("the Cluster is in an outage");
        }
        return state.policy().outage().leavesPods() ? Optional.of("outage.pods is Leave") : shift.refusal(state);
    }

    private DrillReport carryOut(DrillWatch watch) {
        Instant began = now();
        lastSeen = began;
        terms.progress().accept(cluster + ": shifting " + domain);
        try {
            shift.holdUntil(began.plus(terms.deadline()).plus(MARGIN));
            leave(watch, began);
            stay(watch);
        } finally {
            terms.progress().accept(cluster + ": putting all back");
            shift.lift();
        }
        awaitReturn(watch);
        DrillReport.Verdict verdict = failures.isEmpty() ? DrillReport.Verdict.PASSED : DrillReport.Verdict.FAILED;
        outage.ifPresent(found -> {
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/annotations").put(Outage.VERDICT, OutageFormat.text(verdict));
            live.api().mergePatch(Outage.RESOURCE.at(found.key()), patch);
        });
        return new DrillReport(
                cluster,
                domain,
                began,
                verdict,
                failures,
                timeToRecover,
                watch.tracked(),
                outage.map(found -> found.status().timeline()).orElse(List.of()));
    }

    private void leave(DrillWatch watch, Instant began) {
        while (failures.isEmpty() && timeToRecover.isEmpty()) {
            boolean seen = observe(watch).isPresent();
            judge(watch);
            if (seen && outage.isPresent() && watch.unfinished().isEmpty()) {
                timeToRecover = Optional.of(Duration.between(began, now()).truncatedTo(ChronoUnit.SECONDS));
            } else if (now().isAfter(began.plus(terms.deadline()))) {
                failures.add("After " + Text.duration(terms.deadline())
                        + (outage.isEmpty()
                                ? " the service had not begun the shift."
                                : " these were not whole outside " + domain + ": " + Text.list(watch.unfinished())
                                        + "."));
            }
        }
    }

    private void stay(DrillWatch watch) {
        if (!failures.isEmpty()) {
            return;
        }
        Instant end = now().plus(terms.hold());
        terms.progress()
                .accept(cluster + ": every workload is whole outside " + domain + "; staying for "
                        + Text.duration(terms.hold()));
        shift.holdUntil(end.plus(MARGIN));
        // A pod that happens to be restarting at the end gets a moment.
        while (failures.isEmpty() && now().isBefore(watch.shortNow().isEmpty() ? end : end.plus(MARGIN.dividedBy(2)))) {
            observe(watch);
            judge(watch);
        }
        if (failures.isEmpty() && !watch.shortNow().isEmpty()) {
            failures.add("These did not stay whole: " + Text.list(watch.shortNow()) + ".");
        }
    }

    private void judge(DrillWatch watch) {
        List<String> stayShort = watch.shortSince(now().minus(terms.tolerance()));
        if (!stayShort.isEmpty()) {
            failures.add(
                    "These stayed short for " + Text.duration(terms.tolerance()) + ": " + Text.list(stayShort) + ".");
        }
        if (lastSeen.plus(terms.tolerance()).isBefore(now())) {
            failures.add("The workloads could not be seen for " + Text.duration(terms.tolerance()) + ".");
        }
        outage.filter(found -> !found.isShifted()).ifPresent(found -> failures.add("Its shift was ended early."));
        outage.flatMap(found -> found.status().workloads())
                .filter(impact -> !impact.lookedAfter() && impact.affected().isEmpty())
                .ifPresent(impact -> failures.addAll(impact.lines()));
        if (!lastChecked.plus(BETWEEN_CHECKS).isAfter(now())) {
            terms.check().get().ifPresent(why -> failures.add("During the drill, " + why + "."));
            lastChecked = now();
        }
    }

    /** The Outage is over, no Node bears a change, the replacements have gone, and no workload is short. */
    private void awaitReturn(DrillWatch watch) {
        Instant end = now().plus(Collections.max(
                List.of(terms.deadline(), live.settings().progressDeadline())));
        while (now().isBefore(end)) {
            boolean back = observe(watch)
                    .filter(state -> outage.filter(Outage::isOpen).isEmpty()
                            && state.context()
                                    .recorded(NodeRecord.RECORDS)
                                    .changed()
                                    .isEmpty())
                    .isPresent();
            // After a failure, a workload may stay short for reasons of its own.
            if (back && (watch.shortNow().isEmpty() || !failures.isEmpty())) {
                return;
            }
        }
        failures.add("Not all was put back in time; see zonewarden outages " + cluster.name() + ".");
    }

    /** Empty if a cluster did not answer this time. */
    private Optional<ClusterState> observe(DrillWatch watch) {
        terms.pause().run();
        try {
            ClusterState state = read();
            outage = Outage.lastDrill(state.context().records().outages())
                    .filter(found -> found.domain().equals(domain) && (found.isOpen() || outage.isPresent()));
            watch.look(state, look(state));
            lastSeen = now();
            return Optional.of(state);
        } catch (ApiException | WorkloadUnreachableException e) {
            terms.progress().accept(cluster + ": trying again after: " + e.getMessage());
            return Optional.empty();
        }
    }

    private ClusterState read() {
        return live.read(cluster).orElseThrow(() -> CommandFailure.noCluster(cluster));
    }

    private WorkloadSnapshot look(ClusterState state) {
        return access.visit(
                cluster,
                workload -> WorkloadSnapshot.read(workload, state.cluster().domainNames()));
    }

    private Instant now() {
        return live.clock().instant();
    }
}
