package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the service would do to a Cluster's Machines now, for the commands. It asks the service's own planner. */
public final class Preview {
    /** The commands show these in a form of their own. */
    private static final Set<EventReason> OF_MOVES = Set.of(
            EventReason.DRAIN_INCOMPLETE,
            EventReason.DRAIN_WAITING,
            EventReason.WOULD_DRAIN,
            EventReason.REBALANCE_HELD,
            EventReason.WOULD_REBALANCE);

    private static final Set<EventReason> OF_A_LOSS = Set.of(
            EventReason.NOT_REPLACED,
            EventReason.REPLACEMENTS_BLOCKED,
            EventReason.WOULD_DETACH,
            EventReason.WOULD_HOLD);

    private final ClusterState state;
    private final Replacements replacements;
    private final DisruptionPlan plan;

    public Preview(ClusterState state, Replacements replacements) {
        this.state = state;
        this.replacements = replacements;
        this.plan = Planner.plan(state, replacements);
    }

    /** Every Machine that is or may be in this drained domain, and what becomes of it. */
    public List<DrainingMachine> drain(String domain) {
        List<DrainingMachine> all = new ArrayList<>();
        for (Machine machine : state.machines()) {
            if (machine.zone().equals(domain) && DrainMethod.isLeaving(machine)) {
                all.add(new DrainingMachine(
                        machine,
                        DrainingMachine.State.MOVING,
                        machine.deleting() ? "it is being deleted" : "it is detached, until its replacement is Ready"));
            }
        }
        plan.drains().stream()
                .filter(decision -> decision.machine().zone().equals(domain))
                .map(DrainingMachine::of)
                .forEach(all::add);
        for (Machine machine : state.machines()) {
            if (machine.zone().isEmpty() && machine.health().hasNode() && !machine.deleting()) {
                all.add(new DrainingMachine(
                        machine,
                        DrainingMachine.State.UNMOVABLE,
                        "its zone is unknown, so it may be in " + domain
                                + "; add the component workload-clusters, or roll out its pool"));
            }
        }
        return all;
    }

    /** What the service has to say about outages, failed launches and the control plane, in the words of its Events. */
    public List<String> warnings() {
        return plan.notices().stream()
                .filter(notice -> !OF_MOVES.contains(notice.reason()))
                .map(Notice::text)
                .toList();
    }

    /** The same without the long account of the domains that are out, for which {@link #outages} has a line each. */
    public List<String> briefWarnings() {
        return plan.notices().stream()
                .filter(notice -> !OF_MOVES.contains(notice.reason()) && notice.reason() != EventReason.DOMAIN_OUT)
                .map(Notice::text)
                .toList();
    }

    /** The replacements that go in the place of originals once their pods have left. */
    public List<Machine> awaitingTheirPods() {
        return plan.proposals().stream()
                .flatMap(proposal -> proposal.awaitingTheirPods().stream())
                .toList();
    }

    public List<OutageOutlook> outages() {
        return OutageOutlook.of(plan.assessment());
    }

    public RebalanceStatus rebalancing() {
        return plan.rebalancing();
    }

    /** The domain's workers that are about to be replaced, as in a shift that has just begun. */
    public List<Machine> replaced(String domain) {
        return replacedIn(domain, plan, true);
    }

    /** The workers that the policy would have replaced, once the domain had been out for {@code outage.after}. */
    public List<Machine> replacedIfLost(String domain) {
        return replacedIn(
                domain,
                planWithout(domain),
                state.policy().outage().replaces() && state.context().mode().assigns());
    }

    /** What the policy would do then. */
    public List<String> ifLost(String domain) {
        if (!state.cluster().active()) {
            return List.of("Nothing would be done about it, as the Cluster is paused or being deleted.");
        }
        DisruptionPlan answer = planWithout(domain);
        Map<String, List<String>> written = new LinkedHashMap<>();
        answer.commands(Command::answersAnOutage).stream()
                .flatMap(command -> command.actions().stream())
                .forEach(action -> written.computeIfAbsent(
                                action instanceof Action.Hold ? "Would hold: " : "Would detach: ",
                                first -> new ArrayList<>())
                        .add(action.machine().name()));
        List<String> lines = new ArrayList<>(List.of(OutageEvents.whatThePolicyDoes(state)));
        written.forEach((what, names) -> lines.add(what + Text.list(names)));
        answer.notices().stream()
                .filter(notice -> OF_A_LOSS.contains(notice.reason()))
                .forEach(notice -> lines.add(notice.text()));
        return lines;
    }

    private DisruptionPlan planWithout(String domain) {
        NodeStatus dead = new NodeStatus(NodeStatus.State.NOT_READY, state.now());
        ClusterState lost = state.with(state.context()
                        .supposing(
                                state.cluster().without(domain),
                                state.policy(),
                                state.now().plus(state.policy().outage().after())))
                .withEachMachine(machine ->
                        machine.zone().equals(domain) && machine.health().hasNode() ? machine.withNode(dead) : machine);
        return Planner.plan(lost, replacements);
    }

    private List<Machine> replacedIn(String domain, DisruptionPlan answer, boolean byZonalPools) {
        Stream<Machine> detached = answer.proposals().stream()
                .flatMap(proposal -> proposal.commands().stream())
                .filter(Command::answersAnOutage)
                .flatMap(command -> command.actions().stream())
                .filter(Action.Detach.class::isInstance)
                .map(Action::machine);
        Stream<Machine> madeUpFor = state.machines().stream()
                .filter(machine ->
                        byZonalPools && state.pool(machine.pool()).zonalPool().isPresent());
        return Stream.concat(detached, madeUpFor)
                .filter(machine -> machine.zone().equals(domain))
                .distinct()
                .toList();
    }
}
