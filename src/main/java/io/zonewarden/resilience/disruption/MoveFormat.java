package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.platform.json.Json;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How a Cluster's {@link LastMove} is stored. */
final class MoveFormat {
    static final RecordKind<LastMove> RECORDS = ClusterRecords.REBALANCE.as(MoveFormat::read, MoveFormat::write);

    private MoveFormat() {}

    private static ObjectNode write(LastMove move) {
        ObjectNode before = Json.object();
        move.before().forEach(before::put);
        return Json.object()
                .put("phase", move.phase().name())
                .put("at", move.at().toString())
                .put("machine", move.machine())
                .put("machineUID", move.machineUid())
                .put("pool", move.pool())
                .put("from", move.from())
                .put("to", move.to())
                .put("before", before.toString())
                .put("bystanders", String.valueOf(move.othersChecksum()))
                .put("machineSetUID", move.setUid())
                .put("machineSetGeneration", String.valueOf(move.setGeneration()))
                .put("circumstances", move.policyDigest());
    }

    private static Optional<LastMove> read(JsonNode data) {
        try {
            Map<String, Integer> before = new TreeMap<>();
            Json.parse(Json.text(data, "before"))
                    .properties()
                    .forEach(
                            count -> before.put(count.getKey(), count.getValue().asInt()));
            return Json.instant(data.path("at"))
                    .map(at -> new LastMove(
                            LastMove.Phase.valueOf(Json.text(data, "phase")),
                            at,
                            Json.text(data, "machine"),
                            Json.text(data, "machineUID"),
                            Json.text(data, "pool"),
                            Json.text(data, "from"),
                            Json.text(data, "to"),
                            before,
                            Long.parseLong(Json.text(data, "bystanders")),
                            Json.text(data, "machineSetUID"),
                            Long.parseLong(Json.text(data, "machineSetGeneration")),
                            Json.text(data, "circumstances")));
        } catch (UncheckedIOException | IllegalArgumentException unreadable) {
            return Optional.empty();
        }
    }
}
