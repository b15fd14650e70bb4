package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Under {@code Replace}, has a worker that never got a Node, in a domain that is backed off, tried elsewhere. */
record LaunchRetryProposer(Settings settings) implements Proposer {
    static final String RETRIED = "LaunchRetried";

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        List<Machine> nodeless = state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER
                        && !machine.health().hasNode()
                        && !machine.detached())
                .toList();
        List<Command> commands = new ArrayList<>(owedDeletions(state));
        if (nodeless.isEmpty()) {
            return new Proposal(commands, List.of(), Optional.empty(), Optional.empty());
        }
        ReplacementCapacity capacity = new ReplacementCapacity(state, settings);
        List<String> hopeless = nodeless.stream()
                .filter(capacity::failedToLaunch)
                .map(Machine::pool)
                .distinct()
                .filter(capacity::failsEverywhere)
                .toList();
        List<Notice> notices = new ArrayList<>();
        if (!hopeless.isEmpty()) {
            notices.add(
                    Notice.warning(
                            "LaunchesFailEverywhere",
                            "New Machines of " + Text.list(hopeless)
                                    + " fail in every domain, so they are not tried elsewhere. The template is the likely cause: check its image, instance type and bootstrap data, and the account's quota"));
        }
        if (!state.policy().outage().replaces() || DomainHealth.of(state).blind()) {
            return new Proposal(commands, notices, Optional.empty(), Optional.empty());
        }
        Detacher detacher = new Detacher(state, capacity, replacements);
        for (Machine machine : nodeless) {
            if (capacity.isStranded(machine) && hasHadItsTime(machine, state) && !hopeless.contains(machine.pool())) {
                detacher.claim(machine)
                        .ifPresentOrElse(
                                why -> notices.add(Notice.warning("LaunchNotRetried", "Not tried elsewhere, as " + why)
                                        .about(machine)),
                                () -> retry(machine, state, commands, notices));
            }
        }
        return Proposal.timed(commands, notices);
    }

    /** A restart can fall between a retry's two writes. */
    private static List<Command> owedDeletions(ClusterState state) {
        return new MachineSetIndex(state)
                .detached(detachment -> detachment.cause() == Detachment.Cause.FAILED_LAUNCH).values().stream()
                        .flatMap(List::stream)
                        .filter(machine -> !VictimOrder.stays(machine)
                                && !DomainHealth.of(state).blind())
                        .map(machine -> Command.of(
                                Notice.normal(RETRIED, "These were replaced after a failed launch, and are deleted"),
                                new Action.Delete(machine)))
                        .toList();
    }

    /** One that has only just been launched may yet come up, and a deletion may yet go through. */
    private boolean hasHadItsTime(Machine machine, ClusterState state) {
        Instant cutoff = state.now()
                .minus(Collections.min(List.of(state.policy().outage().after(), settings.provisionTimeout())));
        return ReplacementCapacity.reportsFailure(machine)
                || ReplacementCapacity.launched(machine)
                        .filter(at -> !at.isAfter(cutoff))
                        .isPresent();
    }

    /** It is detached first, so that its set replaces it even if the deletion hangs. */
    private static void retry(Machine machine, ClusterState state, List<Command> commands, List<Notice> notices) {
        MachineSet set = new MachineSetIndex(state).setOf(machine).orElseThrow();
        if (Detacher.audits(machine, set, state)) {
            notices.add(Notice.normal(
                            "WouldRetryLaunch",
                            "Audit mode: would try elsewhere, as " + machine.zone() + " is backed off")
                    .about(machine));
            return;
        }
        Action detach =
                new Action.Detach(machine, Detachment.from(set, Detachment.Cause.FAILED_LAUNCH, state.now()), Map.of());
        commands.add(Command.of(
                Notice.normal(
                                RETRIED,
                                "Domain " + machine.zone()
                                        + " is backed off, so these, which have no Node, are replaced elsewhere")
                        .about(machine),
                machine.deleting() ? List.of(detach) : List.of(detach, new Action.Delete(machine))));
    }
}
