package io.zonewarden.placement.rebalance;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Resource;
import io.zonewarden.placement.rule.Restraints;
import io.zonewarden.policy.Mode;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries out {@link Rebalancing}'s steps. Its key is the Cluster's. */
record Rebalancer(
        Views views,
        Cache<ClusterRecord<LastMove>> records,
        ProviderKinds providerKinds,
        Mode defaultMode,
        Reports reports,
        Clock clock)
        implements Reconciler {
    /** From the first live read to the deletion, so that a leader that was suspended in between deletes nothing. */
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    @Override
    public String name() {
        return "rebalance";
    }

    @Override
    public Collection<Key> keys() {
        return Stream.concat(
                        views.policies().informer().cache().keys().stream(),
                        records.values().stream().map(ClusterRecord::cluster))
                .filter(this::concerns)
                .collect(Collectors.toSet());
    }

    /** Asked for every Machine's event, so a record's name is hashed only where there are records. */
    boolean concerns(Key cluster) {
        return views.policies().of(cluster).rebalance()
                || (!records.keys().isEmpty() && records.get(recordKey(cluster)).isPresent());
    }

    @Override
    public Result reconcile(Key key) {
        Optional<Cluster> cluster = views.fleet().clusters().cache().get(key);
        Optional<ClusterRecord<LastMove>> record = records.get(recordKey(key));
        if (cluster.isEmpty() || !concerns(key)) {
            reports.forget(key);
            return record.filter(found -> views.isGone(key)).map(this::discard).orElse(Result.UNCHANGED);
        }
        boolean following = record.flatMap(found -> found.about(cluster.get()))
                .filter(move -> move.phase() != LastMove.Phase.OVER)
                .isPresent();
        Step likely = decide(views.cached(cluster.get(), following, clock.instant()), record);
        if (likely instanceof Step.Rest rest) {
            return rest(cluster.get(), rest);
        }
        KubeApi bounded = views.api().within(DEADLINE);
        // The record is read first, so that storing the next one proves that nobody has acted since.
        Optional<ClusterRecord<LastMove>> current =
                bounded.get(Resource.CONFIG_MAPS.at(recordKey(key))).map(MoveFormat.RECORDS::read);
        return views.live(cluster.get())
                .map(view -> take(decide(view, current), view.terms().cluster(), current, bounded))
                .orElse(Result.UNCHANGED);
    }

    private Step decide(Restraints view, Optional<ClusterRecord<LastMove>> record) {
        if (record.filter(found -> found.contents().isEmpty()).isPresent()) {
            return new Step.Amend(LastMove.unknown(clock.instant()));
        }
        Replacements replacements = new Replacements(
                views.api(), providerKinds, view.terms().cluster().version().resource("machines"));
        return new Rebalancing(view, defaultMode, replacements::objection, clock.instant())
                .next(record.flatMap(found -> found.about(view.terms().cluster())));
    }

    private Result take(Step step, Cluster cluster, Optional<ClusterRecord<LastMove>> current, KubeApi api) {
        if (step instanceof Step.Rest rest) {
            return rest(cluster, rest);
        } else if (step instanceof Step.Start start) {
            return start(start, cluster, current, api);
        } else if (step instanceof Step.Finish finish) {
            store(api, cluster, finish.record(), current);
            reports.finished(cluster, finish, recordKey(cluster.key()));
        } else if (step instanceof Step.Amend amend) {
            store(api, cluster, amend.record(), current);
        }
        return Result.UPDATED;
    }

    private Result start(Step.Start start, Cluster cluster, Optional<ClusterRecord<LastMove>> previous, KubeApi api) {
        Machine victim = start.move().machine();
        Resource.Target target = cluster.version().resource("machines").at(victim.key());
        Optional<JsonNode> unchanged =
                api.get(target).filter(object -> Machine.of(object).equals(victim));
        if (unchanged.isEmpty()) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(1));
        }
        ClusterRecord<LastMove> stored = store(api, cluster, start.record(), previous);
        try {
            // The resourceVersion protects a Machine that has just been annotated to stay.
            api.delete(target, victim.uid(), Json.text(unchanged.get().at("/metadata/resourceVersion")));
            reports.deleted(cluster, start);
        } catch (ApiException e) {
            if (e.isConflict() || e.isNotFound()) {
                // Nothing was deleted, so the interval is not spent.
                previous.flatMap(found -> found.about(cluster))
                        .ifPresentOrElse(move -> store(api, cluster, move, Optional.of(stored)), () -> discard(stored));
                throw e;
            }
            // After a timeout the Machine may be going all the same, so the move stays in flight until that is known.
            reports.refused(cluster, start, e);
        }
        return Result.UPDATED;
    }

    private Result rest(Cluster cluster, Step.Rest rest) {
        reports.resting(cluster, rest);
        return new Result(false, rest.recheck());
    }

    private ClusterRecord<LastMove> store(
            KubeApi api, Cluster cluster, LastMove move, Optional<ClusterRecord<LastMove>> read) {
        return MoveFormat.RECORDS.store(api, views.namespace(), cluster, move, read);
    }

    private Result discard(ClusterRecord<LastMove> record) {
        record.delete(views.api());
        return Result.UPDATED;
    }

    private Key recordKey(Key cluster) {
        return MoveFormat.RECORDS.keyOf(views.namespace(), cluster);
    }
}
