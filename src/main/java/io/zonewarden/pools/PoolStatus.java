package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.kube.StatusCondition;
import io.zonewarden.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A ZonalPool's status. */
final class PoolStatus {
    private PoolStatus() {}

    static ObjectNode of(Plan plan, List<Obstacle> obstacles, Instant now) {
        JsonNode pool = plan.pool().object();
        ObjectNode status = Json.object()
                .put("observedGeneration", pool.at("/metadata/generation").asLong())
                .put("selector", plan.pool().selector())
                .put("replicas", plan.children().mapToInt(Child::replicas).sum())
                .put("readyReplicas", plan.children().mapToInt(Child::ready).sum());
        ArrayNode domains = status.putArray("domains");
        for (Slot slot : plan.slots()) {
            ObjectNode entry = entry(slot.domain(), slot.key().name(), slot.replicas(), slot.child());
            domains.add(slot.inSync() ? entry.put("childGeneration", slot.syncedGeneration()) : entry);
        }
        plan.surplus()
                .forEach(
                        child -> domains.add(entry(child.domain(), child.name(), child.desired(), Optional.of(child))));
        status.put(
                "spread",
                domains.valueStream()
                        .map(entry -> Text.printable(Json.text(entry, "name")) + "=" + entry.path("readyReplicas") + "/"
                                + entry.path("desiredReplicas"))
                        .collect(Collectors.joining(" ")));
        status.putArray("conditions")
                .add(reconciled(obstacles).on(pool, now))
                .add(ready(plan).on(pool, now));
        return status;
    }

    private static ObjectNode entry(String domain, String name, int desired, Optional<Child> child) {
        return Json.object()
                .put("name", domain)
                .put("child", name)
                .put("desiredReplicas", desired)
                .put("replicas", child.map(Child::replicas).orElse(0))
                .put("readyReplicas", child.map(Child::ready).orElse(0));
    }

    private static StatusCondition reconciled(List<Obstacle> obstacles) {
        return new StatusCondition(
                "Reconciled",
                obstacles.isEmpty(),
                obstacles.isEmpty() ? "Reconciled" : obstacles.get(0).reason(),
                obstacles.stream().map(Obstacle::message).collect(Collectors.joining(" ")));
    }

    private static StatusCondition ready(Plan plan) {
        if (plan.slots().isEmpty() || plan.unplaced() > 0) {
            return new StatusCondition("Ready", false, "NotReconciled", "See the condition Reconciled.");
        }
        String waiting = plan.slots().stream()
                .filter(slot -> !slot.inSync() || !slot.steady())
                .map(slot -> "%s has %d of %d available"
                        .formatted(
                                slot.key().name(),
                                slot.child().map(Child::available).orElse(0),
                                slot.replicas()))
                .collect(Collectors.joining(", "));
        return waiting.isEmpty()
                ? new StatusCondition("Ready", true, "Ready", "")
                : new StatusCondition("Ready", false, "ChildrenNotReady", "Not yet rolled out: " + waiting + ".");
    }
}
