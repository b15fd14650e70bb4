package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** How a Cluster's back-offs are stored. A record that cannot be read holds nothing back, and is replaced or removed. */
public final class BackOffFormat {
    public static final RecordKind<List<BackOffEntry>> RECORDS =
            RecordKind.ofJson("back-offs", "domains", List.of(), BackOffFormat::read, BackOffFormat::write);

    private BackOffFormat() {}

    private static JsonNode write(List<BackOffEntry> entries) {
        ArrayNode domains = Json.array();
        for (BackOffEntry entry : entries) {
            ObjectNode stored = domains.addObject()
                    .put("domain", entry.domain())
                    .put("began", entry.began().toString())
                    .put("until", entry.backOff().until().toString())
                    .put("strikes", entry.backOff().strikes())
                    .put("cause", entry.cause().name())
                    .put("reason", entry.backOff().reason());
            // A release that does not know these keys takes every entry as one for the whole Cluster.
            BackOff.Scope scope = entry.backOff().scope();
            stored.put("pool", scope.pool())
                    .put("shared", scope.shared())
                    .put("out", entry.cause() == BackOffEntry.Cause.NODES);
            new TreeSet<>(scope.spared()).forEach(stored.putArray("spared")::add);
            entry.ended().ifPresent(ended -> stored.put("ended", ended.toString()));
        }
        return domains;
    }

    private static List<BackOffEntry> read(JsonNode domains) {
        return domains.valueStream().flatMap(entry -> entry(entry).stream()).toList();
    }

    private static Optional<BackOffEntry> entry(JsonNode entry) {
        return Json.instant(entry.path("until"))
                .map(until -> new BackOffEntry(
                        new BackOff(
                                Json.text(entry, "domain"),
                                until,
                                Math.max(1, entry.path("strikes").asInt()),
                                Json.text(entry, "reason"),
                                new BackOff.Scope(
                                        Json.text(entry, "pool"),
                                        entry.path("shared").booleanValue(),
                                        Set.copyOf(Json.strings(entry.path("spared"))))),
                        Json.text(entry, "cause").equals(BackOffEntry.Cause.NODES.name())
                                ? BackOffEntry.Cause.NODES
                                : BackOffEntry.Cause.LAUNCHES,
                        Json.instant(entry.path("began")).orElse(Instant.EPOCH),
                        Json.instant(entry.path("ended"))));
    }
}
