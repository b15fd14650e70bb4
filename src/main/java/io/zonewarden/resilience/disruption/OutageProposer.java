package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells of a domain that is out and, where the policy asks, holds its Machines and has its workers replaced. */
record OutageProposer(Settings settings) implements Proposer {
    static final String DETACHED = "MachinesDetached";
    static final String HELD = "MachinesHeld";

    private static final Duration BACK_OFF_IS_STORED = Duration.ofSeconds(30);

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        if (state.machines().stream()
                .noneMatch(machine -> machine.health().node().down())) {
            return Proposal.NONE;
        }
        PlacementPolicy.Outage policy = state.policy().outage();
        DomainHealth health = DomainHealth.of(state);
        List<Notice> notices = new ArrayList<>(
                OutageAlarm.of(state, health.outages(DomainHealth.grace(state.policy(), settings))).stream()
                        .toList());
        if (!policy.holds()) {
            return new Proposal(List.of(), notices, Optional.empty(), Optional.empty());
        }
        Detacher detacher = new Detacher(state, new ReplacementCapacity(state, settings), replacements);
        List<Command> commands = new ArrayList<>();
        for (DomainHealth.Outage outage : health.outages(policy.after())) {
            for (Machine machine : deadIn(outage.domain(), state)) {
                boolean replaced = policy.replaces()
                        && isOursToReplace(machine, state)
                        && replace(machine, outage.since().plus(policy.after()), state, detacher, commands, notices);
                if (!replaced) {
                    hold(machine, state, commands, notices);
                }
            }
        }
        if (policy.replaces() && state.machines().stream().anyMatch(Machine::detached)) {
            state.sets().stream()
                    .flatMap(set -> detacher.shortage(set).stream())
                    .findFirst()
                    .ifPresent(why -> notices.add(
                            Notice.warning("ReplacementsBlocked", why + ", so no more of its Machines are detached")));
        }
        return Proposal.timed(commands, notices);
    }

    static boolean proposed(Command command) {
        return command.done()
                .filter(notice -> List.of(DETACHED, HELD).contains(notice.reason()))
                .isPresent();
    }

    /** A control plane Machine is never detached, and a ZonalPool makes up for its own by scaling its other children. */
    private static boolean isOursToReplace(Machine machine, ClusterState state) {
        return !machine.controlPlane()
                && new MachineSetIndex(state)
                        .deployment(machine.pool())
                        .filter(MachineDeployment::ofZonalPool)
                        .isEmpty();
    }

    /** Those that are stuck in deletion first: they are lost whatever happens, and the budget may not cover all. */
    private static List<Machine> deadIn(String domain, ClusterState state) {
        return state.machines().stream()
                .filter(machine -> machine.zone().equals(domain)
                        && machine.health().node().down()
                        && !machine.detached()
                        && !machine.paused())
                .sorted(Comparator.comparing(machine -> !machine.deleting()))
                .toList();
    }

    private static boolean replace(
            Machine machine,
            Instant due,
            ClusterState state,
            Detacher detacher,
            List<Command> commands,
            List<Notice> notices) {
        // Until placement avoids the domain, the replacement could land there. Its back-off is stored within
        // seconds, so a hold would only double the writes.
        PlacementConstraints constraints = detacher.constraints();
        if (constraints.cluster().domainNames().contains(machine.zone())
                && constraints.backOffs(machine.pool(), machine.zone()).stream().noneMatch(BackOff::out)) {
            return state.now().isBefore(due.plus(BACK_OFF_IS_STORED));
        }
        Optional<String> objection = detacher.claim(machine);
        if (objection.isPresent()) {
            notices.add(Notice.warning("NotReplaced", "Not replaced, as " + objection.get())
                    .about(machine));
            return false;
        }
        MachineSet set = new MachineSetIndex(state).setOf(machine).orElseThrow();
        if (Detacher.audits(machine, set, state)) {
            notices.add(Notice.normal("WouldDetach", "Audit mode: would detach, as " + machine.zone() + " is out")
                    .about(machine));
        } else {
            commands.add(Command.of(
                    Notice.normal(
                            DETACHED,
                            "Domain " + machine.zone() + " is out, so these are replaced elsewhere, and kept for "
                                    + Text.duration(state.policy().outage().keepFor())),
                    new Action.Detach(
                            machine,
                            Detachment.from(set, Detachment.Cause.OUTAGE, state.now()),
                            Holds.holding(machine, state.now()))));
        }
        return true;
    }

    private static void hold(Machine machine, ClusterState state, List<Command> commands, List<Notice> notices) {
        Map<String, String> annotations = Holds.holding(machine, state.now());
        Mode mode = annotations.isEmpty() ? Mode.OFF : state.context().modeOf(machine);
        if (mode == Mode.AUDIT) {
            notices.add(Notice.normal("WouldHold", "Audit mode: would hold, as " + machine.zone() + " is out")
                    .about(machine));
        } else if (mode.assigns()) {
            commands.add(Command.of(
                    Notice.normal(
                            HELD,
                            "Domain " + machine.zone() + " is out, so health checks leave these alone for up to "
                                    + Text.duration(state.policy().outage().keepFor())),
                    new Action.Annotate(machine, annotations)));
        }
    }
}
