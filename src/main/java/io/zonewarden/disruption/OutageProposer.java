package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.health.BackOff;
import io.zonewarden.health.DomainHealth;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells of a domain that is out and, where the policy asks, holds its Machines and has its workers replaced. */
record OutageProposer(HealthSettings settings) implements Proposer {
    static final String DETACHED = "MachinesDetached";
    static final String HELD = "MachinesHeld";

    private static final Duration BACK_OFF_IS_STORED = Duration.ofSeconds(30);

    @Override
    public Proposal propose(ClusterSnapshot snapshot, Replacements replacements) {
        if (snapshot.machines().stream()
                .noneMatch(machine -> machine.health().node().down())) {
            return Proposal.NONE;
        }
        PlacementPolicy.Outage policy = snapshot.policy().outage();
        DomainHealth health = DomainHealth.of(snapshot);
        List<Notice> notices = new ArrayList<>(
                OutageAlarm.of(snapshot, health.outages(DomainHealth.grace(snapshot.policy(), settings))).stream()
                        .toList());
        if (!policy.holds()) {
            return new Proposal(List.of(), notices, Optional.empty(), Optional.empty());
        }
        Detacher detacher = new Detacher(snapshot, new Vacancies(snapshot, settings), replacements);
        List<Command> commands = new ArrayList<>();
        for (DomainHealth.Outage outage : health.outages(policy.after())) {
            for (Machine machine : deadIn(outage.domain(), snapshot)) {
                boolean replaced = policy.replaces()
                        && isOursToReplace(machine, snapshot)
                        && replace(machine, outage.since().plus(policy.after()), snapshot, detacher, commands, notices);
                if (!replaced) {
                    hold(machine, snapshot, commands, notices);
                }
            }
        }
        if (policy.replaces() && snapshot.machines().stream().anyMatch(Machine::detached)) {
            snapshot.sets().stream()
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
    private static boolean isOursToReplace(Machine machine, ClusterSnapshot snapshot) {
        return !machine.controlPlane()
                && new Pools(snapshot)
                        .deployment(machine.pool())
                        .filter(MachineDeployment::ofZonalPool)
                        .isEmpty();
    }

    /** Those that are stuck in deletion first: they are lost whatever happens, and the budget may not cover all. */
    private static List<Machine> deadIn(String domain, ClusterSnapshot snapshot) {
        return snapshot.machines().stream()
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
            ClusterSnapshot snapshot,
            Detacher detacher,
            List<Command> commands,
            List<Notice> notices) {
        // Until placement avoids the domain, the replacement could land there. Its back-off is stored within
        // seconds, so a hold would only double the writes.
        Terms terms = detacher.terms();
        if (terms.cluster().domainNames().contains(machine.zone())
                && terms.backOffs(machine.pool(), machine.zone()).stream().noneMatch(BackOff::out)) {
            return snapshot.now().isBefore(due.plus(BACK_OFF_IS_STORED));
        }
        Optional<String> objection = detacher.claim(machine);
        if (objection.isPresent()) {
            notices.add(Notice.warning("NotReplaced", "Not replaced, as " + objection.get())
                    .about(machine));
            return false;
        }
        MachineSet set = new Pools(snapshot).setOf(machine).orElseThrow();
        if (Detacher.audits(machine, set, snapshot)) {
            notices.add(Notice.normal("WouldDetach", "Audit mode: would detach, as " + machine.zone() + " is out")
                    .about(machine));
        } else {
            commands.add(Command.of(
                    Notice.normal(
                            DETACHED,
                            "Domain " + machine.zone() + " is out, so these are replaced elsewhere, and kept for "
                                    + Text.duration(snapshot.policy().outage().keepFor())),
                    new Action.Detach(
                            machine,
                            Detachment.from(set, Detachment.Cause.OUTAGE, snapshot.now()),
                            Holds.holding(machine, snapshot.now()))));
        }
        return true;
    }

    private static void hold(Machine machine, ClusterSnapshot snapshot, List<Command> commands, List<Notice> notices) {
        Map<String, String> annotations = Holds.holding(machine, snapshot.now());
        Mode mode = annotations.isEmpty() ? Mode.OFF : snapshot.context().modeOf(machine);
        if (mode == Mode.AUDIT) {
            notices.add(Notice.normal("WouldHold", "Audit mode: would hold, as " + machine.zone() + " is out")
                    .about(machine));
        } else if (mode.assigns()) {
            commands.add(Command.of(
                    Notice.normal(
                            HELD,
                            "Domain " + machine.zone() + " is out, so health checks leave these alone for up to "
                                    + Text.duration(snapshot.policy().outage().keepFor())),
                    new Action.Annotate(machine, annotations)));
        }
    }
}
