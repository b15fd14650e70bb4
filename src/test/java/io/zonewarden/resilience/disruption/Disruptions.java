package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.testing.PoolObjects;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The service's side of rebalancing, for tests in other packages. */
public final class Disruptions {
    private Disruptions() {}

    /** The Machine that the controller would act on now, or "". */
    public static String nextMachine(ClusterState snapshot) {
        return Proposers.commands(
                        new Proposers(Settings.of(new Environment(Map.of())))
                                .ask(snapshot, (machine, set) -> Optional.empty()),
                        command -> true)
                .stream()
                .filter(command -> command.record().isPresent())
                .flatMap(command -> command.actions().stream())
                .map(action -> action.machine().key().name())
                .findFirst()
                .orElse("");
    }

    /** The record that the pool's next move would leave, in this phase. Empty when it has no move. */
    public static Optional<ObjectNode> record(PoolObjects pool, String phase, Instant at) {
        RebalanceStep step = new Rebalancing(pool.view(), Mode.ASSIGN, (machine, set) -> Optional.empty(), at)
                .next(Optional.empty());
        return step instanceof RebalanceStep.Start start
                ? Optional.of(MoveFormat.RECORDS.configMap(
                        "ours", Cluster.of(pool.cluster), start.record().in(LastMove.Phase.valueOf(phase))))
                : Optional.empty();
    }
}
