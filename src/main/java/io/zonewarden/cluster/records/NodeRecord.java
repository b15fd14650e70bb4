package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;

/**
 * What the decisions about Machines must know of a workload cluster's Nodes. Each set holds their names.
 *
 * @param changed those that bear a change of ours, or are about to. It is stored first, so we never forget to undo one
 * @param emptied replacements that may go, as their pods have left
 * @param toFence dead ones on which a pod waits that only the deletion of the Machine would free
 * @param toFenceSeen when that was last seen
 */
public record NodeRecord(Set<String> changed, Set<String> emptied, Set<String> toFence, Instant toFenceSeen) {
    public static final NodeRecord NONE = new NodeRecord(Set.of(), Set.of(), Set.of(), Instant.EPOCH);
    public static final RecordKind<NodeRecord> RECORDS =
            RecordKind.ofJson("nodes", "nodes", NONE, NodeRecord::read, NodeRecord::write);

    /** For how long a look at the pods is a reason to delete a Machine. */
    public static final Duration FRESH = Duration.ofMinutes(1);

    public boolean hasChanged(Machine machine) {
        return changed.contains(machine.health().nodeName());
    }

    public boolean asksToFence(Machine machine, Instant now) {
        return toFence.contains(machine.health().nodeName())
                && toFenceSeen.plus(FRESH).isAfter(now);
    }

    public NodeRecord alsoChanging(Collection<String> nodes) {
        Set<String> all = new TreeSet<>(changed);
        all.addAll(nodes);
        return new NodeRecord(all, emptied, toFence, toFenceSeen);
    }

    private static JsonNode write(NodeRecord record) {
        ObjectNode json = Json.object().put("toFenceSeen", record.toFenceSeen.toString());
        new TreeSet<>(record.changed).forEach(json.putArray("changed")::add);
        new TreeSet<>(record.emptied).forEach(json.putArray("emptied")::add);
        new TreeSet<>(record.toFence).forEach(json.putArray("toFence")::add);
        return json;
    }

    private static NodeRecord read(JsonNode json) {
        return new NodeRecord(
                Set.copyOf(Json.strings(json.path("changed"))),
                Set.copyOf(Json.strings(json.path("emptied"))),
                Set.copyOf(Json.strings(json.path("toFence"))),
                Json.instant(json.path("toFenceSeen")).orElse(Instant.EPOCH));
    }
}
