package io.zonewarden.resilience.disruption;

import java.time.Duration;
import java.util.Optional;

/** What rebalancing does next in one Cluster. */
sealed interface RebalanceStep {
    enum State {
        DISABLED,
        /** No move would help. */
        IDLE,
        /** A move would help, and the interval has not passed. */
        WAITING,
        /** A move would help, and its pool may not be touched. */
        HELD,
        AUDITING,
        MOVING,
        STOPPED
    }

    enum Outcome {
        HELPED,
        UNHELPFUL,
        /** The deletion never happened, or something else changed the pool meanwhile. */
        INCONCLUSIVE
    }

    /** Write nothing. */
    record Rest(State state, String reason, Optional<Duration> recheck) implements RebalanceStep {}

    /** Store the record, then delete the Machine. */
    record Start(Move move, LastMove record) implements RebalanceStep {}

    /** Store the record of a move that has ended. */
    record Finish(LastMove record, Outcome outcome, String reason) implements RebalanceStep {}

    /** Store the record. */
    record Amend(LastMove record) implements RebalanceStep {}
}
