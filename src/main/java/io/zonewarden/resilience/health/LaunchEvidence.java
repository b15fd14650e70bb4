package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What some Machines of one domain say about launching there: one pool's, or for a whole Cluster's back-off all. */
final class LaunchEvidence {
    private final List<Machine> machines;
    private final Optional<BackOffEntry> entry;
    private final Duration timeout;
    private final Instant now;
    private final List<Machine> failures;

    LaunchEvidence(List<Machine> machines, Optional<BackOffEntry> entry, Duration timeout, Instant now) {
        this.machines = machines;
        this.entry = entry;
        this.timeout = timeout;
        this.now = now;
        // A younger Machine that has had a Node shows that the domain has recovered since.
        Instant lastSuccess = machines.stream()
                .filter(machine -> !machine.node().joining())
                .map(Machine::created)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        failures = machines.stream()
                .filter(machine -> machine.failedToLaunch(timeout, now)
                        && !machine.created().isBefore(lastSuccess)
                        && !alreadyCounted(machine))
                .toList();
    }

    Optional<BackOffEntry> entry() {
        return entry;
    }

    boolean occupied() {
        return machines.stream().anyMatch(machine -> !machine.deleting());
    }

    /** A reason to back off. */
    Optional<String> fault() {
        return describe(failures);
    }

    /**
     * A domain counts as healthy only if none of its Machines is slow to join. Otherwise a failure of all domains would
     * look, at first, like a failure of one.
     */
    boolean healthy() {
        Instant halfway = now.minus(timeout.dividedBy(2));
        return entry.filter(BackOffEntry::active).isEmpty()
                && failures.isEmpty()
                && machines.stream()
                        .noneMatch(machine -> machine.joining()
                                && (machine.launchedBy(halfway)
                                        || !causeOf(machine).isEmpty())
                                && !alreadyCounted(machine));
    }

    /** A provider or a health check has said that a launch failed, which is more than our own timeout. */
    boolean confirmed() {
        return failures.stream().anyMatch(machine -> machine.health().givenUp());
    }

    Optional<String> trialFault() {
        return describe(failures.stream().filter(this::onTrial).toList());
    }

    Optional<Machine> trialSuccess() {
        return machines.stream()
                .filter(machine -> onTrial(machine) && machine.works())
                .findFirst();
    }

    boolean trialPending() {
        return machines.stream()
                .anyMatch(machine -> onTrial(machine)
                        && machine.joining()
                        && machine.launchedBy(now)
                        && !machine.failedToLaunch(timeout, now));
    }

    /** Whether a Machine remains whose failure led to a back-off that has ended. It must not start another. */
    boolean holdsCountedEvidence() {
        return machines.stream().anyMatch(this::alreadyCounted);
    }

    private boolean alreadyCounted(Machine machine) {
        return entry.filter(last -> !last.active()).isPresent()
                && !onTrial(machine)
                && machine.failedToLaunch(timeout, now);
    }

    private boolean onTrial(Machine machine) {
        return entry.filter(last -> !machine.created().isBefore(last.backOff().until()))
                .isPresent();
    }

    private Optional<String> describe(List<Machine> failed) {
        String what = failed.stream()
                        .allMatch(machine ->
                                machine.health().failed() || machine.health().givenUp())
                ? " failed: "
                : " had no ready Node within " + Text.duration(timeout) + ": ";
        List<String> names = failed.stream()
                .map(machine -> machine.name() + (causeOf(machine).isEmpty() ? "" : " (" + causeOf(machine) + ")"))
                .sorted()
                .toList();
        return failed.isEmpty()
                ? Optional.empty()
                : Optional.of(Text.count(failed.size(), "Machine") + what + Text.list(names));
    }

    private static String causeOf(Machine machine) {
        return machine.health().launchFailure().reason();
    }
}
