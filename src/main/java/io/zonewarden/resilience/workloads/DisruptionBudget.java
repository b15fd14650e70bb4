package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.LabelSelector;
import java.util.Optional;

/**
 * A PodDisruptionBudget.
 *
 * @param allowed how many more of its Ready pods may be evicted now
 * @param blocksForEver it allows none even when all of its pods are Ready
 */
public record DisruptionBudget(Key key, LabelSelector pods, int allowed, boolean blocksForEver) {
    static DisruptionBudget of(JsonNode budget) {
        JsonNode status = budget.path("status");
        int expected = status.path("expectedPods").asInt();
        return new DisruptionBudget(
                Key.of(budget),
                LabelSelector.of(budget.at("/spec/selector")),
                status.path("disruptionsAllowed").asInt(),
                expected > 0 && status.path("desiredHealthy").asInt() >= expected);
    }

    /** Empty unless it blocks for ever. */
    public Optional<Obstacle> obstacle() {
        return blocksForEver
                ? Optional.of(
                        new Obstacle(Obstacle.Kind.BUDGET, "the PodDisruptionBudget " + key + " allows no eviction"))
                : Optional.empty();
    }
}
