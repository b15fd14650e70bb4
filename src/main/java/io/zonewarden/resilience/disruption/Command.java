package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.records.LastMove;
import java.util.List;
import java.util.Optional;

/**
 * Writes that belong together, in the order in which they must happen.
 *
 * @param record stored before the first action. A command that detaches needs none, as it records on the Machine itself
 * @param done announced after the last
 */
public record Command(Optional<LastMove> record, List<Action> actions, Optional<Notice> done) {
    static Command of(Notice done, List<Action> actions) {
        return new Command(Optional.empty(), actions, Optional.of(done));
    }

    /** Announced with the Machine's name. */
    static Command of(Notice done, Action action) {
        return of(done.about(action.machine()), List.of(action));
    }

    /** For taking off a mark that means nothing any more. */
    static Command silent(Action action) {
        return new Command(Optional.empty(), List.of(action), Optional.empty());
    }

    static Command store(LastMove record, Optional<Notice> done) {
        return new Command(Optional.of(record), List.of(), done);
    }

    /** It only holds Machines, or detaches dead ones. So it is urgent, and deletes nothing. */
    boolean answersAnOutage() {
        return !actions.isEmpty()
                && actions.stream()
                        .allMatch(action -> action instanceof Action.Hold
                                || (action instanceof Action.Detach detach
                                        && detach.detachment().cause().keepsOriginal()));
    }
}
