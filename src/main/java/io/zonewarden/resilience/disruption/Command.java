package io.zonewarden.resilience.disruption;

import java.util.List;
import java.util.Optional;

/**
 * Writes that belong together, in the order in which they must happen.
 *
 * @param record stored before the first action. A command that detaches needs none, as it records on the Machine itself
 * @param done announced after the last
 * @param failed announced, with the cause, when the API server refuses an action
 */
record Command(Optional<LastMove> record, List<Action> actions, Optional<Notice> done, Optional<Notice> failed) {
    static Command store(LastMove record, Optional<Notice> done) {
        return new Command(Optional.of(record), List.of(), done, Optional.empty());
    }

    static Command of(Notice done, List<Action> actions) {
        return new Command(
                Optional.empty(),
                actions,
                Optional.of(done),
                Optional.of(Notice.warning(
                        "DisruptionFailed",
                        "could not change Machine "
                                + actions.get(0).machine().key().name())));
    }

    /** Announced with the Machine's name. */
    static Command of(Notice done, Action action) {
        return of(done.about(action.machine()), List.of(action));
    }

    /** For taking off a mark that means nothing any more. */
    static Command silent(Action action) {
        return new Command(Optional.empty(), List.of(action), Optional.empty(), Optional.empty());
    }
}
