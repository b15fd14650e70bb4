package io.zonewarden.cli.plan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.ClusterReport;
import io.zonewarden.cli.common.OutageReport;
import io.zonewarden.cli.common.PoolSpread;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.RebalanceMove;
import io.zonewarden.resilience.disruption.RebalanceMoves;
import io.zonewarden.resilience.disruption.RebalanceStatus;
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
public record PlanReport(
        Key cluster, List<String> notes, List<PoolPlan> pools, Optional<RebalanceMove> nextMove, OutageReport outage)
        implements ClusterReport {
    private static final int DEFAULT_COUNT = 3;

    /** The pool and the lost domain are "" when not asked for. */
    public record Question(Optional<Integer> count, String pool, String lost) {
        boolean covers(String candidate) {
            return pool.isEmpty() || candidate.equals(pool) || candidate.equals(MachineDeployment.poolNamed(pool));
        }

        boolean loses(Machine machine) {
            return !lost.isEmpty() && machine.zone().equals(lost);
        }
    }

    /** @param whyNotNow why rebalancing would not make the moves now; "" when it would */
    public record PoolPlan(
            int lost, List<Choice> next, PoolSpread result, List<RebalanceMove> moves, String whyNotNow) {}

    public static PlanReport of(ClusterState state, Question question, Preview preview) {
        PlacementConstraints constraints = PlacementConstraints.of(state).without(question.lost());
        MachineCounts before = MachineCounts.of(state.machines());
        Set<String> pools = new LinkedHashSet<>(PoolSpread.poolsIn(before));
        state.objects().deployments().forEach(deployment -> pools.add(deployment.pool()));
        if (pools.isEmpty()) {
            pools.add(SpreadGroup.LOOSE_WORKERS);
        }
        List<RebalanceMove> moves =
                question.lost().isEmpty() ? RebalanceMoves.plan(constraints, state.machines(), state.now()) : List.of();
        RebalanceStatus rebalancing = preview.rebalancing();
        List<PoolPlan> plans = pools.stream()
                .filter(question::covers)
                .map(pool -> plan(state, constraints, pool, question, moves, rebalancing))
                .toList();
        List<String> notes = notes(state, Quorum.of(state.machines()), question);
        if (state.cluster().domainNames().contains(question.lost())) {
            notes.addAll(preview.ifLost(question.lost()));
        }
        return new PlanReport(
                state.cluster().key(),
                notes,
                plans,
                rebalancing.next().filter(move -> question.lost().isEmpty()),
                OutageReport.of(state, preview));
    }

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of("Cluster " + cluster));
        notes.forEach(note -> lines.add("  " + note));
        outage.lines().forEach(line -> lines.add("  " + line));
        nextMove.ifPresent(move -> lines.add("  Rebalancing's next move is "
                + move.machine().name() + ", from " + move.from() + " to " + move.to() + "."));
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
                            + move.machine().name() + ": " + move.reason()));
            if (!pool.moves().isEmpty() && !pool.whyNotNow().isEmpty()) {
                lines.add("    Not now, because " + pool.whyNotNow());
            }
        }
        return lines;
    }

    @Override
    public ObjectNode toJson() {
        ObjectNode json = Json.object().put("namespace", cluster.namespace()).put("name", cluster.name());
        notes.forEach(json.putArray("notes")::add);
        nextMove.ifPresent(move -> json.put("nextMove", move.machine().name()));
        outage.addTo(json);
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
                            .put("machine", move.machine().name())
                            .put("from", move.from())
                            .put("to", move.to())
                            .put("reason", move.reason())
                            .put("hindrance", pool.whyNotNow()));
            plans.add(plan);
        }
        return json;
    }

    private static PoolPlan plan(
            ClusterState state,
            PlacementConstraints constraints,
            String pool,
            Question question,
            List<RebalanceMove> moves,
            RebalanceStatus rebalancing) {
        List<Machine> members = state.pool(pool).machines().stream()
                .filter(machine -> !machine.deleting())
                .toList();
        // The next Machine joins the revision of the newest.
        SpreadGroup group = members.stream()
                .filter(machine -> !(machine.controlPlane() && machine.outdated()))
                .max(Comparator.comparing(Machine::created))
                .map(SpreadGroup::of)
                .orElse(new SpreadGroup(pool, ""));
        MachineCounts counts = MachineCounts.of(state.machines().stream()
                .filter(machine -> !question.loses(machine))
                .toList());
        int lost = (int) members.stream().filter(question::loses).count();
        int count = question.count().orElse(question.lost().isEmpty() ? DEFAULT_COUNT : lost);
        String fixed = state.pool(pool).templateDomain();
        Mode mode = state.pool(pool)
                .latestSet()
                .map(MachineSet::template)
                .or(() -> members.stream().findFirst())
                .map(state.context()::modeOf)
                .orElse(state.context().mode());
        boolean leftAlone = mode == Mode.NEW_POOLS
                && fixed.isEmpty()
                && !(lost > 0 && state.policy().outage().replaces())
                && PoolMode.of(mode, constraints, pool, state::machines, state.now())
                                .mode()
                        == Mode.OFF;
        List<Choice> next = new ArrayList<>();
        while (next.size() < count) {
            if (leftAlone) {
                next.add(new Choice.Unplaced("the pool was there first, so the mode NewPools leaves it alone"));
                break;
            }
            PlacementRule rule = new PlacementRule(constraints, group, List.of(counts), state.now());
            Choice choice = fixed.isEmpty() ? rule.choose() : rule.placed(fixed, "named by the template");
            next.add(choice);
            if (!(choice instanceof Choice.Placed placed)) {
                break;
            }
            counts.add(group, placed.domain(), new CreationOrder(state.now().plusNanos(next.size()), ""));
        }
        return new PoolPlan(
                lost,
                next,
                PoolSpread.of(constraints, counts, pool, state.now()),
                moves.stream().filter(move -> move.pool().equals(pool)).toList(),
                rebalancing.reasonFor(pool));
    }

    private static List<String> notes(ClusterState state, Quorum quorum, Question question) {
        List<String> notes = new ArrayList<>();
        if (state.cluster().paused() || !state.context().mode().assigns()) {
            notes.add("It is paused, or its policy's mode is not Assign, so no domain would really be set.");
        }
        if (!state.policy().steersControlPlane()
                && state.machines().stream()
                        .flatMap(machine -> machine.owner().stream())
                        .anyMatch(owner -> owner.kind().equals("KubeadmControlPlane"))) {
            notes.add(
                    "KubeadmControlPlane chooses its own domains, and heeds neither cordons nor back-offs without controlPlane: Steer.");
        }
        String lost = question.lost();
        if (!lost.isEmpty() && quorum.members() > 0) {
            String outcome = quorum.mayBeLostWith(lost) ? ", and may lose its quorum." : ", and its quorum.";
            if (quorum.losesEveryApiServerWith(lost)) {
                notes.add("Without " + lost + " no API server is left.");
            }
            notes.add("Without " + lost + (quorum.apiServers().isEmpty() ? " the control plane" : " etcd") + " keeps "
                    + (quorum.unknown() > 0 ? "at most " : "")
                    + quorum.leftWithout(lost) + " of " + quorum.members()
                    + (quorum.losesMajorityWith(lost) ? ", and loses its quorum." : outcome));
        }
        long unknown = state.machines().stream()
                .filter(machine -> !machine.deleting() && machine.zone().isEmpty())
                .count();
        if (!lost.isEmpty() && unknown > 0) {
            notes.add("The zone of " + Text.count(unknown, "Machine")
                    + " is unknown, so more may be lost than is shown here.");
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
