package io.zonewarden.placement.rebalance;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.GaugeFamily;
import io.zonewarden.placement.rebalance.Step.Outcome;
import io.zonewarden.placement.rebalance.Step.State;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Tells of rebalancing, in Events on the Cluster and in metrics. */
final class Reports {
    /** A pool that is scaling is held for another reason every few seconds. */
    private static final Duration QUIET = Duration.ofMinutes(1);

    private record Said(String reason, Instant at) {}

    private final Map<Key, State> states = new ConcurrentHashMap<>();
    private final Map<Key, Said> said = new ConcurrentHashMap<>();
    private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
    private final Counter deletions;
    private final GaugeFamily gauges;
    private final Events events;
    private final Clock clock;

    Reports(Events events, MeterRegistry registry, Clock clock) {
        this.events = events;
        this.clock = clock;
        gauges =
                new GaugeFamily(registry, "zonewarden.rebalance.state", "1 for what rebalancing is doing in a Cluster");
        deletions = Counter.builder("zonewarden.rebalance.deletions")
                .description("Machines deleted to even out their pool")
                .register(registry);
        for (Outcome outcome : Outcome.values()) {
            outcomes.put(
                    outcome,
                    Counter.builder("zonewarden.rebalance.moves")
                            .description("Moves that have ended")
                            .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                            .register(registry));
        }
    }

    void resting(Cluster cluster, Step.Rest rest) {
        if (rest.state() == State.DISABLED) {
            forget(cluster.key());
            return;
        }
        states.put(cluster.key(), rest.state());
        Said last = said.get(cluster.key());
        boolean news = last == null
                || (!last.reason().equals(rest.reason())
                        && clock.instant().isAfter(last.at().plus(QUIET)));
        if (news && (rest.state() == State.HELD || rest.state() == State.AUDITING)) {
            said.put(cluster.key(), new Said(rest.reason(), clock.instant()));
            events.normal(
                    cluster.subject(), rest.state() == State.HELD ? "RebalanceHeld" : "WouldRebalance", rest.reason());
        }
    }

    void deleted(Cluster cluster, Step.Start start) {
        deletions.increment();
        said.remove(cluster.key());
        states.put(cluster.key(), State.MOVING);
        events.normal(
                cluster.subject(),
                "Rebalancing",
                "began " + start.record().describe() + ", by deleting it: "
                        + start.move().reason());
    }

    void refused(Cluster cluster, Step.Start start, ApiException refusal) {
        events.warning(
                cluster.subject(),
                "RebalanceFailed",
                "could not begin " + start.record().describe() + ": " + refusal.getMessage());
    }

    void finished(Cluster cluster, Step.Finish finish, Key record) {
        Objects.requireNonNull(outcomes.get(finish.outcome())).increment();
        if (finish.outcome() == Outcome.UNHELPFUL) {
            events.warning(
                    cluster.subject(),
                    "RebalanceStopped",
                    finish.reason() + ". Rebalancing has stopped in this Cluster. Find out what placed the replacement;"
                            + " then change the PlacementPolicy, or delete the ConfigMap " + record + ", to resume");
        } else {
            events.normal(
                    cluster.subject(),
                    finish.outcome() == Outcome.HELPED ? "Rebalanced" : "RebalanceInconclusive",
                    finish.reason());
        }
    }

    void forget(Key cluster) {
        states.remove(cluster);
        said.remove(cluster);
    }

    /** Only the leader knows the states. */
    void publish(boolean leading) {
        if (!leading) {
            states.clear();
        }
        states.forEach((cluster, state) -> gauges.set(
                Tags.of("namespace", cluster.namespace(), "cluster", cluster.name())
                        .and("state", state.name().toLowerCase(Locale.ROOT)),
                1));
        gauges.publish();
    }
}
