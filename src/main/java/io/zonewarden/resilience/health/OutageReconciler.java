package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.Backlog;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.outage.LostSpreads;
import io.zonewarden.resilience.outage.OutageDecision;
import io.zonewarden.resilience.workloads.PodFindings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each Cluster's Outages, and what its pools have lost. Every write is conditional. */
final class OutageReconciler extends ClusterReconciler {
    /** How often to look again while a timeout is running, and the least time between writes that only add detail. */
    private static final Duration RECHECK = Duration.ofSeconds(1);

    private static final Duration BETWEEN_DETAILS = Duration.ofSeconds(3);

    private final LiveClusters live;
    private final NodeObservations observations;
    private final PodFindings findings;
    private final EventRecorder events;
    private final HealthMetrics metrics;
    private final Backlog backlog;
    private final ExpiringMap<Key, String> justReplaced;

    OutageReconciler(
            CachedClusters clusters,
            LiveClusters live,
            NodeObservations observations,
            PodFindings findings,
            EventRecorder events,
            HealthMetrics metrics,
            Backlog backlog) {
        super("outages", clusters);
        this.live = live;
        this.observations = observations;
        this.findings = findings;
        this.events = events;
        this.metrics = metrics;
        this.backlog = backlog;
        this.justReplaced = new ExpiringMap<>(BETWEEN_DETAILS, live.clock());
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        super.watch(enqueue);
        findings.listen(enqueue);
    }

    /** A zone fails under a whole fleet at once, and in a shift all else waits for the Outage. */
    @Override
    public int workers() {
        return 32;
    }

    @Override
    public void leadershipEnded() {
        metrics.clear();
    }

    @Override
    protected void forget(Key cluster) {
        metrics.out(cluster, List.of(), 0);
        metrics.workloads(cluster, Map.of());
        metrics.shifts(cluster, List.of(), Optional.empty());
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Cluster cluster = state.cluster();
        if (!cluster.active()) {
            forget(cluster.key());
            return Result.UNCHANGED;
        }
        if (!clusters.outages().fresh()) {
            return reconcileStale(state);
        }
        DomainHealth health = observations
                .latest(cluster)
                .orElseGet(NodeObservation.FromMachines::new)
                .healthOf(state);
        OutageDecision decision = new OutageDecision(state, health, findings.of(cluster.key()));
        metrics.workloads(cluster.key(), decision.impacts());
        metrics.out(cluster.key(), decision.domainsOut(), 0);
        boolean installed = clusters.outages().resource().isPresent();
        List<EventRecorder.Event> said =
                new ArrayList<>(installed || decision.changes().isEmpty() ? List.of() : List.of(crdMissing()));
        decision.refusals().forEach(why -> said.add(new EventRecorder.Event(true, "ShiftRefused", why)));
        events.report(cluster.subject(), name(), said);
        metrics.shifts(
                cluster.key(),
                decision.domainsShifted(),
                Outage.lastDrill(state.context().records().outages()));

        boolean wrote = live.records().sync(state.context(), LostSpread.RECORDS, LostSpreads.of(state, health));
        boolean waits = decision.waits();
        boolean heldUp = false;
        for (OutageDecision.Change change : installed ? decision.changes() : List.<OutageDecision.Change>of()) {
            if (change.kind() == OutageDecision.Kind.DETACHMENTS
                    && backlog.holdsUp(change.outage().key())) {
                heldUp = true;
            } else if (isDue(change)) {
                store(change, decision, cluster);
                wrote = true;
            } else {
                waits = true;
            }
        }
        for (Outage old : decision.expired()) {
            live.api().delete(Outage.RESOURCE.at(old.key()), old.uid(), old.resourceVersion());
        }
        Result result = new Result(wrote, heldUp ? Optional.of(Backlog.RECHECK) : Optional.empty());
        return waits ? result.recheckAfter(RECHECK) : result;
    }

    /** Details wait their turn, and nothing is written over a version that we have replaced already. */
    private boolean isDue(OutageDecision.Change change) {
        return justReplaced
                .get(change.outage().key())
                .map(version ->
                        change.urgent() && !version.equals(change.outage().resourceVersion()))
                .orElse(true);
    }

    private void store(OutageDecision.Change change, OutageDecision decision, Cluster cluster) {
        Outage outage = change.outage();
        ObjectNode object = OutageFormat.write(outage, cluster);
        if (outage.resourceVersion().isEmpty()) {
            live.api().create(Outage.RESOURCE, object);
        } else {
            live.api().mergePatch(Outage.RESOURCE.at(outage.key()), object);
        }
        justReplaced.put(outage.key(), outage.resourceVersion());
        if (change.newPhase() && outage.isShifted()) {
            events.normal(
                    cluster.subject(),
                    "DomainShifted",
                    "Domain " + outage.domain() + " is treated as out. The Outage "
                            + outage.key().name() + " has the timeline.");
        } else if (change.newPhase() && outage.isOut()) {
            metrics.out(cluster.key(), decision.domainsOut(), 1);
        } else if (change.newPhase()
                && outage.status().back().equals(Optional.of(outage.status().phaseSince()))) {
            events.normal(
                    cluster.subject(),
                    "DomainBack",
                    "Domain " + outage.domain() + " is in use again. The Outage "
                            + outage.key().name() + " has the timeline.");
        }
    }

    private static EventRecorder.Event crdMissing() {
        return new EventRecorder.Event(
                true,
                "CrdMissing",
                "The CRD " + Outage.RESOURCE.qualifiedName()
                        + " is missing, so this outage has no record, and is forgotten once its dead Machines have gone. Apply k8s/crds.");
    }
}
