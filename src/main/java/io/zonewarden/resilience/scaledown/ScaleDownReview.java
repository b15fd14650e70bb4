package io.zonewarden.resilience.scaledown;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/**
 * Marks the victims of a scale-down before it is stored, and always allows it. Marks cannot be left standing in
 * advance: they would outrank the Machine that cluster-autoscaler has just drained.
 */
record ScaleDownReview(CachedClusters cached, LiveClusters live, MarkCounters counters, Clock clock) {
    private static final Logger LOG = Logger.getLogger(ScaleDownReview.class);
    private static final int MAX_NAMES = 500;
    /**
     * Cluster API watches Machines and MachineSets apart, and acts on new replicas at once. Nothing shows when it has
     * seen a mark, so new marks get this share of the webhook's timeout to arrive first: a second, as shipped.
     */
    private static final int HEAD_START_DIVISOR = 10;

    /** The replicas that a request lowers a MachineSet to, if it does. */
    static OptionalInt fallsTo(Review review) {
        JsonNode after = review.object().at("/spec/replicas");
        boolean stated = after.isNumber() || review.subResource().equals("scale");
        boolean falls = review.operation() == Review.Operation.UPDATE
                && review.resource().equals("machinesets")
                && stated
                && after.asInt() < review.oldObject().at("/spec/replicas").asInt();
        return falls && after.asInt() >= 0 ? OptionalInt.of(after.asInt()) : OptionalInt.empty();
    }

    Verdict review(Review review) {
        OptionalInt replicas = fallsTo(review);
        if (replicas.isEmpty() || review.dryRun()) {
            return Verdict.allow();
        }
        try {
            return steer(live.within(review.timeout().multipliedBy(4).dividedBy(5)), review, replicas.getAsInt());
        } catch (ApiException | IllegalArgumentException e) {
            counters.failures().increment();
            String warning = "this scale-down may leave the failure domains uneven: " + e.getMessage();
            LOG.warnf("MachineSet %s: %s", Text.printable(review.key().toString()), Text.printable(warning));
            return Verdict.allow().warn(warning);
        }
    }

    private Verdict steer(LiveClusters bounded, Review review, int replicas) {

        // An in-place update has the set hand its Machines over, in the same write that scales it down.
        if (MachineSet.of(review.object()).movesMachines()) {
            return Verdict.allow();
        }
        // Anyone who can reach our port can send a review, so it must name the stored set's UID.
        BalancedSet pool = BalancedSet.readSet(bounded.api(), review.key())
                .filter(set -> set.uid().equals(Json.text(review.oldObject().at("/metadata/uid"))))
                .flatMap(set -> BalancedSet.read(cached, bounded, set))
                .filter(found -> found.fallsTo(replicas) < found.set().desired())
                .orElse(null);
        if (pool == null) {
            return Verdict.allow();
        }
        List<Machine> victims = pool.victims(pool.fallsTo(replicas));
        if (pool.mode() == Mode.ASSIGN) {
            Verdict verdict = mark(new MarkWriter(bounded.api(), pool.state().cluster()), pool, victims);
            // Marks that stood already get none, so a request that conflicted meanwhile passes on its next try.
            if (!victims.stream().allMatch(Machine::markedByUs)) {
                Threads.sleep(review.timeout().toMillis() / HEAD_START_DIVISOR);
            }
            return verdict;
        }
        counters.audited().increment(victims.size());
        return victims.isEmpty()
                ? Verdict.allow()
                : report(pool, "would-mark", victims).warn("Audit mode: would mark for deletion " + names(victims));
    }

    private Verdict mark(MarkWriter marks, BalancedSet pool, List<Machine> victims) {
        // Stale marks go first: if time runs out, too few marks do less harm than too many.
        for (Machine machine : pool.state().machines()) {
            if (pool.set().owns(machine)
                    && machine.markedByUs()
                    && !victims.contains(machine)
                    && marks.remove(machine)) {
                counters.unmarked().increment();
            }
        }
        String mark = Marks.stamp(clock.instant());
        List<Machine> marked = new ArrayList<>();
        for (Machine victim : victims) {
            if (marks.put(victim, mark)) {
                marked.add(victim);
                counters.marked().increment();
            }
        }
        return marked.isEmpty() ? Verdict.allow() : report(pool, "marked", marked);
    }

    private static Verdict report(BalancedSet pool, String action, List<Machine> victims) {
        LOG.infof("MachineSet %s scales down: %s %s", pool.set().key(), action, names(victims));
        return Verdict.allow().audit(action, names(victims));
    }

    private static String names(List<Machine> machines) {
        String names = machines.stream()
                .map(machine -> machine.name() + " (" + (machine.zone().isEmpty() ? "no domain" : machine.zone()) + ")")
                .collect(Collectors.joining(", "));
        return Text.truncate(Text.printable(names), MAX_NAMES);
    }
}
