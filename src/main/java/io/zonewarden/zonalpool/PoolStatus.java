package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.controller.StatusCondition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A ZonalPool's status. */
final class PoolStatus {
    private PoolStatus() {}

    static ObjectNode of(PoolPlan plan, List<Blocker> blockers, Instant now) {
        JsonNode pool = plan.pool().object();
        ObjectNode status = Json.object()
                .put("observedGeneration", pool.at("/metadata/generation").asLong())
                .put("selector", plan.pool().selector())
                .put("desiredReplicas", plan.pool().replicas())
                .put("replicas", plan.children().mapToInt(Child::replicas).sum())
                .put("readyReplicas", plan.children().mapToInt(Child::ready).sum());
        ArrayNode domains = status.putArray("domains");
        for (DomainShare share : plan.shares()) {
            PoolDomain domain = share.domain();
            ObjectNode entry = entry(domain.name(), share.key().name(), share.replicas(), share.child())
                    .put("state", domain.state().text());
            remember(domain.memory(), entry);
            domains.add(share.inSync() ? entry.put("childGeneration", share.syncedGeneration()) : entry);
        }
        for (Child child : plan.surplus()) {
            ObjectNode entry = entry(child.domain(), child.name(), child.desired(), Optional.of(child));
            remember(plan.pool().memoryOf(child.domain()), entry);
            domains.add(entry);
        }
        status.put(
                "spread",
                domains.valueStream()
                        .map(entry -> Text.printable(Json.text(entry, "name")) + "=" + entry.path("readyReplicas") + "/"
                                + entry.path("desiredReplicas"))
                        .collect(Collectors.joining(" ")));
        status.putArray("conditions")
                .add(reconciled(blockers).on(pool, now))
                .add(ready(plan).on(pool, now));
        return status;
    }

    private static ObjectNode entry(String domain, String name, int desired, Optional<Child> child) {
        ObjectNode entry = Json.object()
                .put("name", domain)
                .put("child", name)
                .put("desiredReplicas", desired)
                .put("replicas", child.map(Child::replicas).orElse(0))
                .put("readyReplicas", child.map(Child::ready).orElse(0));
        child.ifPresent(found -> entry.put("childUID", found.uid()));
        return entry;
    }

    private static void remember(PoolDomain.Memory memory, ObjectNode entry) {
        memory.vanishedSince().ifPresent(since -> entry.put("vanishedSince", since.toString()));
        memory.outSince().ifPresent(since -> entry.put("outSince", since.toString()));
    }

    private static StatusCondition reconciled(List<Blocker> blockers) {
        return new StatusCondition(
                "Reconciled",
                blockers.isEmpty(),
                blockers.isEmpty() ? "Reconciled" : blockers.get(0).reason(),
                blockers.stream().map(Blocker::message).collect(Collectors.joining(" ")));
    }

    private static StatusCondition ready(PoolPlan plan) {
        if (plan.shares().isEmpty() || plan.unplaced() > 0) {
            return new StatusCondition("Ready", false, "NotReconciled", "See the condition Reconciled.");
        }
        String waiting = plan.serving()
                .filter(share -> !share.inSync() || !share.steady())
                .map(share -> "%s has %d of %d available"
                        .formatted(
                                share.key().name(),
                                share.child().map(Child::available).orElse(0),
                                share.replicas()))
                .collect(Collectors.joining(", "));
        return waiting.isEmpty()
                ? new StatusCondition("Ready", true, "Ready", "")
                : new StatusCondition("Ready", false, "ChildrenNotReady", "Not yet rolled out: " + waiting + ".");
    }
}
