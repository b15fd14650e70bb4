package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The planner, for tests that need no simulation. */
public final class Disruptions {
    private Disruptions() {}

    /** The Machine that rebalancing would act on now, or "". */
    public static String nextMachine(ClusterState state) {
        return commands(state).stream()
                .filter(command -> command.record().isPresent())
                .flatMap(command -> command.actions().stream())
                .map(action -> action.machine().name())
                .findFirst()
                .orElse("");
    }

    /** The record that the pool's next move would leave, in this phase. Empty when it has no move. */
    public static Optional<ObjectNode> record(PoolObjects pool, String phase, Instant at) {
        return commands(pool.state(at)).stream()
                .flatMap(command -> command.record().stream())
                .findFirst()
                .map(move -> MoveFormat.RECORDS.configMap(
                        "ours", Cluster.of(pool.cluster), move.in(LastMove.Phase.valueOf(phase))));
    }

    static DisruptionPlan plan(ClusterState state) {
        return Planner.plan(state, Replacements.unchecked());
    }

    static List<Command> commands(ClusterState state) {
        return plan(state).commands(any -> true);
    }
}
