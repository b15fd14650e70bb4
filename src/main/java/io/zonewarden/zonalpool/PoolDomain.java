package io.zonewarden.zonalpool;

import java.time.Instant;
import java.util.Optional;

/**
 * One of a pool's domains, as the pool must treat it now.
 *
 * @param zone its Nodes' label {@code topology.kubernetes.io/zone}
 */
record PoolDomain(String name, String zone, int weight, State state, Memory memory) {
    enum State {
        OPEN("Open"),
        /** Its child does not grow. */
        CORDONED("Cordoned"),
        /** The Cluster has stopped publishing it. Its child neither grows nor shrinks in favour of another. */
        VANISHED("Vanished"),
        /** The others take its share, and its child is emptied. */
        DRAINED("Drained"),
        /** The others take its share, and its child keeps its Machines. */
        OUT("Out"),
        /** It has been out for {@code keepFor}, so its child is emptied. */
        ABANDONED("Abandoned"),
        /** Its Machines have gone. The others take its share, and one more Machine waits there to show when it is back. */
        PROBING("Probing");

        private final String text;

        State(String text) {
            this.text = text;
        }

        /** As the pool's status writes it. */
        String text() {
            return text;
        }

        boolean hasShare() {
            return this == OPEN || this == CORDONED || this == VANISHED;
        }
    }

    /**
     * What the pool's status keeps across a restart. Losing it only makes the pool wait longer.
     *
     * @param outSince when the others began to make up for it
     */
    record Memory(Optional<Instant> vanishedSince, Optional<Instant> outSince) {
        static final Memory NONE = new Memory(Optional.empty(), Optional.empty());
    }

    /** A rollout would create Machines where none should go, or delete those that are being kept. */
    boolean barsRollout(Child child) {
        return memory.vanishedSince().isPresent() || (!state.hasShare() && !child.empty());
    }
}
