package io.zonewarden.cluster.domains;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.VanishedDomain;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Keeps each Cluster's record of {@link VanishedDomain}s. */
final class VanishedDomainReconciler extends ClusterReconciler {
    private final RecordStore records;
    private final EventRecorder events;

    VanishedDomainReconciler(CachedClusters clusters, RecordStore records, EventRecorder events) {
        super("vanished-domains", clusters);
        this.records = records;
        this.events = events;
    }

    /** What the record should hold now. A Machine whose template names its domain is never moved, so it is left out. */
    static Map<String, VanishedDomain> vanishedIn(ClusterState state) {
        List<String> published = state.cluster().domainNames();
        Map<String, VanishedDomain> before = state.context().recorded(VanishedDomain.RECORDS);
        Map<String, VanishedDomain> vanished = new TreeMap<>();
        for (Machine machine : state.machines()) {
            String zone = machine.zone();
            if (!published.isEmpty()
                    && !zone.isEmpty()
                    && !published.contains(zone)
                    && machine.role() == Machine.Role.WORKER
                    && state.sets()
                            .of(machine)
                            .filter(set -> !set.template().domain().isEmpty())
                            .isEmpty()) {
                Instant since = Optional.ofNullable(before.get(zone))
                        .map(VanishedDomain::since)
                        .orElse(state.now().truncatedTo(ChronoUnit.SECONDS));
                vanished.put(
                        zone,
                        new VanishedDomain(since, since.plus(state.settings().domainGracePeriod())));
            }
        }
        return vanished;
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenToContexts(enqueue);
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Map<String, VanishedDomain> after = vanishedIn(state);
        if (!records.sync(state.context(), VanishedDomain.RECORDS, after)) {
            return Result.UNCHANGED;
        }
        after.forEach((name, domain) -> {
            if (!state.context().recorded(VanishedDomain.RECORDS).containsKey(name)) {
                events.warning(
                        state.cluster().subject(),
                        "DomainVanished",
                        "Workers run in %s, which the Cluster does not publish. Until %s none is moved, or preferred in a scale-down."
                                .formatted(name, domain.graceEnds()));
            }
        });
        return Result.UPDATED;
    }
}
