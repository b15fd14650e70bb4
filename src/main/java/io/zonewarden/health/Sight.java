package io.zonewarden.health;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.NodeStatus;
import java.util.Map;

/** What is known of a workload cluster's Nodes. */
sealed interface Sight {
    /** Machines' own word stands wherever we have nothing better. */
    default NodeStatus nodeOf(Machine machine) {
        return machine.health().node();
    }

    /** The workload cluster is not read. */
    record SecondHand() implements Sight {}

    /** @param nodes by Machine UID; one that had no Node when we looked is left out */
    record Seen(Map<String, NodeStatus> nodes) implements Sight {
        @Override
        public NodeStatus nodeOf(Machine machine) {
            return nodes.getOrDefault(machine.uid(), machine.health().node());
        }
    }

    /** We tried to look, and could not. */
    record Blind(Reason reason, String detail) implements Sight {}
}
