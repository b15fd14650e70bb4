package io.zonewarden.health;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.RecordKind;
import io.zonewarden.json.Json;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** How a Cluster's back-offs are stored. A record that cannot be read holds nothing back, and is replaced or removed. */
final class BackOffFormat {
    static final RecordKind<List<Episode>> RECORDS =
            new RecordKind<>("back-offs", "1", BackOffFormat::read, BackOffFormat::write);

    private BackOffFormat() {}

    private static ObjectNode write(List<Episode> episodes) {
        ArrayNode domains = Json.array();
        for (Episode episode : episodes) {
            ObjectNode entry = domains.addObject()
                    .put("domain", episode.domain())
                    .put("began", episode.began().toString())
                    .put("until", episode.backOff().until().toString())
                    .put("strikes", episode.backOff().strikes())
                    .put("cause", episode.cause().name())
                    .put("reason", episode.backOff().reason());
            episode.ended().ifPresent(ended -> entry.put("ended", ended.toString()));
        }
        return Json.object().put("domains", domains.toString());
    }

    private static Optional<List<Episode>> read(JsonNode data) {
        try {
            return Optional.of(Json.parse(Json.text(data, "domains"))
                    .valueStream()
                    .flatMap(entry -> episode(entry).stream())
                    .toList());
        } catch (UncheckedIOException notJson) {
            return Optional.empty();
        }
    }

    private static Optional<Episode> episode(JsonNode entry) {
        return Json.instant(entry.path("until"))
                .map(until -> new Episode(
                        new BackOff(
                                Json.text(entry, "domain"),
                                until,
                                Math.max(1, entry.path("strikes").asInt()),
                                Json.text(entry, "reason")),
                        Json.text(entry, "cause").equals(Episode.Cause.NODES.name())
                                ? Episode.Cause.NODES
                                : Episode.Cause.LAUNCHES,
                        Json.instant(entry.path("began")).orElse(Instant.EPOCH),
                        Json.instant(entry.path("ended"))));
    }
}
