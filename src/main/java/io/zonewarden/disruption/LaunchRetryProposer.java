package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.health.DomainHealth;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.placement.rule.Removal;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Under {@code Replace}, has a worker that never got a Node, in a domain that is backed off, tried elsewhere. */
record LaunchRetryProposer(HealthSettings settings) implements Proposer {
    static final String RETRIED = "LaunchRetried";

    @Override
    public Proposal propose(ClusterSnapshot snapshot, Replacements replacements) {
        List<Machine> nodeless = snapshot.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER
                        && !machine.health().hasNode()
                        && !machine.detached())
                .toList();
        List<Command> commands = new ArrayList<>(owedDeletions(snapshot));
        if (nodeless.isEmpty()) {
            return new Proposal(commands, List.of(), Optional.empty(), Optional.empty());
        }
        Vacancies vacancies = new Vacancies(snapshot, settings);
        List<String> hopeless = nodeless.stream()
                .filter(vacancies::failedToLaunch)
                .map(Machine::pool)
                .distinct()
                .filter(vacancies::failsEverywhere)
                .toList();
        List<Notice> notices = new ArrayList<>();
        if (!hopeless.isEmpty()) {
            notices.add(
                    Notice.warning(
                            "LaunchesFailEverywhere",
                            "New Machines of " + Text.list(hopeless)
                                    + " fail in every domain, so they are not tried elsewhere. The template is the likely cause: check its image, instance type and bootstrap data, and the account's quota"));
        }
        if (!snapshot.policy().outage().replaces() || DomainHealth.of(snapshot).blind()) {
            return new Proposal(commands, notices, Optional.empty(), Optional.empty());
        }
        Detacher detacher = new Detacher(snapshot, vacancies, replacements);
        for (Machine machine : nodeless) {
            if (vacancies.isStranded(machine)
                    && hasHadItsTime(machine, snapshot)
                    && !hopeless.contains(machine.pool())) {
                detacher.claim(machine)
                        .ifPresentOrElse(
                                why -> notices.add(Notice.warning("LaunchNotRetried", "Not tried elsewhere, as " + why)
                                        .about(machine)),
                                () -> retry(machine, snapshot, commands, notices));
            }
        }
        return Proposal.timed(commands, notices);
    }

    /** A restart can fall between a retry's two writes. */
    private static List<Command> owedDeletions(ClusterSnapshot snapshot) {
        return new Pools(snapshot)
                .detached(detachment -> detachment.cause() == Detachment.Cause.FAILED_LAUNCH).values().stream()
                        .flatMap(List::stream)
                        .filter(machine -> !Removal.stays(machine)
                                && !DomainHealth.of(snapshot).blind())
                        .map(machine -> Command.of(
                                Notice.normal(RETRIED, "These were replaced after a failed launch, and are deleted"),
                                new Action.Delete(machine)))
                        .toList();
    }

    /** One that has only just been launched may yet come up, and a deletion may yet go through. */
    private boolean hasHadItsTime(Machine machine, ClusterSnapshot snapshot) {
        Instant cutoff = snapshot.now()
                .minus(Collections.min(List.of(snapshot.policy().outage().after(), settings.provisionTimeout())));
        return Vacancies.reportsFailure(machine)
                || Vacancies.launched(machine).filter(at -> !at.isAfter(cutoff)).isPresent();
    }

    /** It is detached first, so that its set replaces it even if the deletion hangs. */
    private static void retry(Machine machine, ClusterSnapshot snapshot, List<Command> commands, List<Notice> notices) {
        MachineSet set = new Pools(snapshot).setOf(machine).orElseThrow();
        if (Detacher.audits(machine, set, snapshot)) {
            notices.add(Notice.normal(
                            "WouldRetryLaunch",
                            "Audit mode: would try elsewhere, as " + machine.zone() + " is backed off")
                    .about(machine));
            return;
        }
        Action detach = new Action.Detach(
                machine, Detachment.from(set, Detachment.Cause.FAILED_LAUNCH, snapshot.now()), Map.of());
        commands.add(Command.of(
                Notice.normal(
                                RETRIED,
                                "Domain " + machine.zone()
                                        + " is backed off, so these, which have no Node, are replaced elsewhere")
                        .about(machine),
                machine.deleting() ? List.of(detach) : List.of(detach, new Action.Delete(machine))));
    }
}
