package io.zonewarden.resilience.workloads;

import java.util.Optional;
import java.util.Set;

/**
 * Where a pod could run.
 *
 * @param obstacle empty if some Node has room for it
 * @param labelsInTheWay they must come off first, so that the scheduler stops counting Nodes that no pod can use
 */
public record Destination(Optional<Obstacle> obstacle, Set<NodeLabel> labelsInTheWay) {
    public record NodeLabel(String node, String key) {}

    public static Destination none(Obstacle.Kind kind, String cause) {
        return new Destination(Optional.of(new Obstacle(kind, cause)), Set.of());
    }

    public boolean hasRoom() {
        return obstacle.isEmpty();
    }

    /** It could run elsewhere, at least once there is room. */
    public boolean exists() {
        return obstacle.filter(found -> found.kind() != Obstacle.Kind.NO_ROOM).isEmpty();
    }
}
