package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.resilience.workloads.PodFindings;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** One visit to a workload cluster: look, plan, record, write and tell. It blocks. */
record PodPass(
        CachedClusters clusters,
        LiveClusters live,
        WorkloadAccess access,
        PodFindings findings,
        EventRecorder events,
        BooleanSupplier leading) {
    static final String NAME = "pods";

    private static final Duration AFTER_WRITES = Duration.ofSeconds(1);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final Duration WITHOUT_ACCESS = Duration.ofSeconds(30);

    /** For so long a step is offered to its Outage. */
    private static final Duration STEP_LASTS = Duration.ofSeconds(30);

    /** Returns when to look again. */
    Duration run(ClusterState before) {
        Cluster cluster = before.cluster();
        try {
            return access.visit(cluster.key(), workload -> {
                WorkloadSnapshot snapshot = WorkloadSnapshot.read(workload, new PodScope(before).domains());
                // The look may have taken long, and a cached policy may have been revoked.
                return current(cluster)
                        .map(state -> act(confirmed(state, snapshot), workload.api()))
                        .orElse(AFTER_FAILURE);
            });
        } catch (WorkloadUnreachableException e) {
            findings.put(cluster.key(), new PodFindings.Look(e.getMessage(), Map.of(), Map.of()));
            events.report(cluster.subject(), NAME, List.of(PodEvents.notLookedAfter(e.getMessage())));
            return e.reason() == WorkloadUnreachableException.Reason.UNREACHABLE ? AFTER_FAILURE : WITHOUT_ACCESS;
        } catch (ApiException ofTheManagementCluster) {
            if (!ofTheManagementCluster.isConflict()) {
                throw ofTheManagementCluster;
            }
            return AFTER_WRITES;
        }
    }

    private Optional<ClusterState> current(Cluster cluster) {
        return clusters.read(cluster.key())
                .filter(state -> leading.getAsBoolean()
                        && state.objects().fresh()
                        && clusters.outages().fresh()
                        && state.cluster().uid().equals(cluster.uid())
                        && state.cluster().active());
    }

    private Planned confirmed(ClusterState cached, WorkloadSnapshot snapshot) {
        PodPlanner likely = new PodPlanner(cached, snapshot);
        if (likely.edits().isEmpty() && likely.removals().isEmpty()) {
            return new Planned(cached, likely);
        }
        ClusterContext context = live.context(
                        cached.cluster().key(), cached.context().records())
                .filter(found -> found.cluster().active())
                .orElseThrow(() -> new ApiException(409, "the Cluster has changed"));
        return context.policy().equals(cached.policy())
                ? new Planned(cached, likely)
                : new Planned(cached.with(context), new PodPlanner(cached.with(context), snapshot));
    }

    private record Planned(ClusterState state, PodPlanner plan) {}

    private Duration act(Planned planned, KubeApi workload) {
        ClusterState state = planned.state();
        PodPlanner plan = planned.plan();
        live.records().sync(state.context(), NodeRecord.RECORDS, plan.record());
        PodExecutor executor = new PodExecutor(workload);
        executor.execute(plan.edits(), plan.removals());

        List<PodEvents.Told> done = executor.done();
        findings.put(state.cluster().key(), new PodFindings.Look("", plan.affected(), steps(state, plan, done)));
        List<EventRecorder.Event> said =
                new ArrayList<>(PodEvents.inAuditMode(plan.withheldEdits(), plan.withheldRemovals()));
        done.forEach(told -> said.add(told.event()));
        executor.refusals().forEach(why -> said.add(PodEvents.refused(why)));
        events.report(state.cluster().subject(), NAME, said);
        if (!executor.refusals().isEmpty()) {
            return AFTER_FAILURE;
        }
        return plan.edits().isEmpty() && done.isEmpty() ? plan.nextLook() : AFTER_WRITES;
    }

    private Map<String, List<OutageStatus.Step>> steps(ClusterState state, PodPlanner plan, List<PodEvents.Told> done) {
        Instant now = state.now().truncatedTo(ChronoUnit.SECONDS);
        Map<String, List<OutageStatus.Step>> steps = new TreeMap<>();
        findings.of(state.cluster().key())
                .ifPresent(last -> last.steps()
                        .forEach((domain, its) -> steps.put(
                                domain,
                                its.stream()
                                        .filter(step ->
                                                step.time().plus(STEP_LASTS).isAfter(now))
                                        .collect(Collectors.toCollection(ArrayList::new)))));
        for (PodEvents.Told told : done) {
            steps.computeIfAbsent(plan.storyOf(told.node()), first -> new ArrayList<>())
                    .add(new OutageStatus.Step(
                            now, told.event().reason(), told.event().message()));
        }
        return steps;
    }
}
