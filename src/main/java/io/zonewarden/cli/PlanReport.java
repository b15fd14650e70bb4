package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Machine;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.placement.rule.Age;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Move;
import io.zonewarden.placement.rule.Moves;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.Restraints;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Mode;
import io.zonewarden.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One Cluster in the output of {@code plan}. Each pool is planned by itself, from the same start.
 *
 * @param notes what holds for the whole Cluster
 */
record PlanReport(Key cluster, List<String> notes, List<PoolPlan> pools) implements ClusterReport {
    private static final int DEFAULT_COUNT = 3;

    /** The pool and the lost domain are "" when not asked for. */
    record Question(Optional<Integer> count, String pool, String lost, Instant now) {
        boolean covers(String candidate) {
            return pool.isEmpty() || candidate.equals(pool) || candidate.equals(Group.poolOfDeployment(pool));
        }

        boolean loses(Machine machine) {
            return !lost.isEmpty() && machine.domain().equals(lost);
        }
    }

    /** @param hindrance why rebalancing would not make the moves now; "" when it would */
    record PoolPlan(int lost, List<Choice> next, PoolSpread result, List<Move> moves, String hindrance) {}

    static PlanReport of(Snapshot.Entry entry, Question question) {
        Terms terms = entry.terms().without(question.lost());
        Census before = Census.of(entry.machines());
        Set<String> pools = new LinkedHashSet<>(StatusReport.poolsOf(before));
        entry.deployments()
                .forEach(deployment ->
                        pools.add(Group.poolOfDeployment(deployment.key().name())));
        if (pools.isEmpty()) {
            pools.add(Group.LOOSE_WORKERS);
        }
        List<Move> moves = question.lost().isEmpty() ? Moves.plan(terms, entry.machines(), question.now()) : List.of();
        List<PoolPlan> plans = pools.stream()
                .filter(question::covers)
                .map(pool -> plan(entry, terms, pool, question, moves))
                .toList();
        return new PlanReport(entry.key(), notes(entry, before, question), plans);
    }

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of("Cluster " + cluster));
        notes.forEach(note -> lines.add("  " + note));
        for (PoolPlan pool : pools) {
            lines.add("  " + pool.result().pool()
                    + (pool.lost() == 0 ? "" : ": loses " + Text.count(pool.lost(), "Machine")));
            for (int i = 0; i < pool.next().size(); i++) {
                Choice choice = pool.next().get(i);
                lines.add("    " + (i + 1) + ". " + (choice instanceof Choice.Placed ? "" : outcome(choice) + ": ")
                        + choice.reason());
            }
            pool.result().bars().forEach(bar -> lines.add("    " + bar));
            pool.moves()
                    .forEach(move -> lines.add("    Rebalancing, from today's spread, would replace "
                            + move.machine().key().name() + ": " + move.reason()));
            if (!pool.moves().isEmpty() && !pool.hindrance().isEmpty()) {
                lines.add("    Not now, because " + pool.hindrance());
            }
        }
        return lines;
    }

    @Override
    public ObjectNode toJson() {
        ObjectNode json = Json.object().put("namespace", cluster.namespace()).put("name", cluster.name());
        notes.forEach(json.putArray("notes")::add);
        ArrayNode plans = json.putArray("pools");
        for (PoolPlan pool : pools) {
            ObjectNode plan = pool.result().toJson().put("lost", pool.lost());
            ArrayNode next = plan.putArray("next");
            pool.next()
                    .forEach(choice -> next.addObject()
                            .put("outcome", outcome(choice))
                            .put("domain", choice instanceof Choice.Placed placed ? placed.domain() : "")
                            .put("reason", choice.reason()));
            ArrayNode moves = plan.putArray("moves");
            pool.moves()
                    .forEach(move -> moves.addObject()
                            .put("machine", move.machine().key().name())
                            .put("from", move.from())
                            .put("to", move.to())
                            .put("reason", move.reason())
                            .put("hindrance", pool.hindrance()));
            plans.add(plan);
        }
        return json;
    }

    private static PoolPlan plan(Snapshot.Entry entry, Terms terms, String pool, Question question, List<Move> moves) {
        List<Machine> members = entry.machines().stream()
                .filter(machine ->
                        !machine.deleting() && Group.of(machine).pool().equals(pool))
                .toList();
        // The next Machine joins the revision of the newest.
        Group group = members.stream()
                .filter(machine -> !(machine.controlPlane() && machine.outdated()))
                .max(Comparator.comparing(Machine::created))
                .map(Group::of)
                .orElse(new Group(pool, ""));
        Census census = Census.of(entry.machines().stream()
                .filter(machine -> !question.loses(machine))
                .toList());
        int lost = (int) members.stream().filter(question::loses).count();
        int count = question.count().orElse(question.lost().isEmpty() ? DEFAULT_COUNT : lost);
        Optional<String> fixed =
                Optional.ofNullable(Group.templateDomains(entry.deployments()).get(pool));
        List<Choice> next = new ArrayList<>();
        while (next.size() < count) {
            PlacementRule rule = new PlacementRule(terms, group, List.of(census), question.now());
            Choice choice = fixed.<Choice>map(domain -> rule.placed(domain, "named by the template"))
                    .orElseGet(rule::choose);
            next.add(choice);
            if (!(choice instanceof Choice.Placed placed)) {
                break;
            }
            census.add(group, placed.domain(), new Age(question.now().plusNanos(next.size()), ""));
        }
        return new PoolPlan(
                lost,
                next,
                PoolSpread.of(terms, census, pool, question.now()),
                moves.stream().filter(move -> move.pool().equals(pool)).toList(),
                hindrance(entry, pool));
    }

    private static String hindrance(Snapshot.Entry entry, String pool) {
        if (!entry.terms().policy().rebalance()) {
            return "rebalance.enabled is not set in the PlacementPolicy";
        }
        return new Restraints(entry.terms(), entry.machines(), entry.sets(), entry.deployments())
                .on(pool)
                .orElse("");
    }

    private static List<String> notes(Snapshot.Entry entry, Census before, Question question) {
        List<String> notes = new ArrayList<>();
        if (entry.terms().cluster().paused() || entry.terms().policy().mode().orElse(Mode.ASSIGN) != Mode.ASSIGN) {
            notes.add("It is paused, or its policy's mode is not Assign, so no domain would really be set.");
        }
        if (entry.machines().stream()
                .flatMap(machine -> machine.owner().stream())
                .anyMatch(owner -> owner.kind().equals("KubeadmControlPlane"))) {
            notes.add("KubeadmControlPlane chooses its own domains, and heeds neither cordons nor back-offs.");
        }
        int members = before.inPool(Group.CONTROL_PLANE);
        if (!question.lost().isEmpty() && members > 0) {
            int left = members - before.inPool(Group.CONTROL_PLANE, question.lost());
            notes.add("Without " + question.lost() + " the control plane keeps " + left + " of " + members
                    + (left > members / 2 ? ", and its quorum." : ", and loses its quorum."));
        }
        return notes;
    }

    private static String outcome(Choice choice) {
        if (choice instanceof Choice.Placed) {
            return "placed";
        }
        return choice instanceof Choice.Refused ? "denied" : "unplaced";
    }
}
