package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** How a Cluster's {@link LastMove} is stored. */
public final class MoveFormat {
    public static final RecordKind<LastMove> RECORDS =
            new RecordKind<>("rebalance", LastMove.unknown(Instant.EPOCH), MoveFormat::read, MoveFormat::write);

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

    private static LastMove read(JsonNode data) {
        Map<String, Integer> before = new TreeMap<>();
        Json.parse(Json.text(data, "before")).forEachEntry((domain, count) -> before.put(domain, count.asInt()));
        return new LastMove(
                LastMove.Phase.valueOf(Json.text(data, "phase")),
                Json.instant(data.path("at")).orElseThrow(IllegalArgumentException::new),
                Json.text(data, "machine"),
                Json.text(data, "machineUID"),
                Json.text(data, "pool"),
                Json.text(data, "from"),
                Json.text(data, "to"),
                before,
                Long.parseLong(Json.text(data, "bystanders")),
                Json.text(data, "machineSetUID"),
                Long.parseLong(Json.text(data, "machineSetGeneration")),
                Json.text(data, "circumstances"));
    }
}
