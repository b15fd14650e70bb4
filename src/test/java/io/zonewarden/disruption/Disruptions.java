package io.zonewarden.disruption;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.config.Environment;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.placement.PoolObjects;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The service's side of rebalancing, for tests in other packages. */
public final class Disruptions {
    private Disruptions() {}

    /** The Machine that the controller would act on now, or "". */
    public static String nextMachine(ClusterSnapshot snapshot) {
        return Proposers.commands(
                        new Proposers(HealthSettings.of(new Environment(Map.of())))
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
