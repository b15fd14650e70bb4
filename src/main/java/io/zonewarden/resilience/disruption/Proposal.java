package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What one step of a plan wants. Any of its commands may be left out without harm to the others. */
final class Proposal {
    private static final Duration SOON = Duration.ofSeconds(2);

    private final List<Command> commands = new ArrayList<>();
    private final List<Notice> notices = new ArrayList<>();
    private final List<Machine> awaitingTheirPods = new ArrayList<>();
    private Optional<Duration> recheck = Optional.empty();

    void add(Command command) {
        commands.add(command);
    }

    /** How things stand: why the step holds back, or what it would do in Audit mode. */
    void add(Notice notice) {
        notices.add(notice);
    }

    /** A command if the candidate is allowed, and otherwise only the notice. Either names the Machine. */
    void carryOut(Decision decision, Notice notice, Supplier<List<Action>> actions) {
        if (decision.allowed()) {
            add(Command.of(notice.about(decision.machine()), actions.get()));
        } else {
            add(notice.about(decision.machine()));
        }
    }

    /** These are to go once their pods have left. */
    void awaitPods(List<Machine> machines) {
        awaitingTheirPods.addAll(machines);
    }

    List<Machine> awaitingTheirPods() {
        return List.copyOf(awaitingTheirPods);
    }

    void withdraw(Command command) {
        commands.remove(command);
    }

    /** For a step that waits for some time to pass. */
    void recheckSoon() {
        recheckAfter(SOON);
    }

    void recheckAfter(Duration delay) {
        recheck = Optional.of(delay);
    }

    List<Command> commands() {
        return List.copyOf(commands);
    }

    List<Notice> notices() {
        return Notice.merged(notices);
    }

    Optional<Duration> recheck() {
        return recheck;
    }
}
