package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.List;

/**
 * What a pool had in a domain before its workers there were replaced elsewhere. Moves rest on it, so it is written from
 * our own evidence, in our own namespace.
 *
 * @param since when they died. Only younger Machines are moved
 * @param workers how many it had there
 * @param desired how many it desired in all
 */
public record LostSpread(String pool, String domain, Instant since, int workers, int desired) {
    public static final RecordKind<List<LostSpread>> RECORDS =
            RecordKind.ofJson("spreads", "lost", List.of(), LostSpread::read, LostSpread::write);

    /** How many belong there now. A pool that has shrunk gets the same share. */
    public int target(int desiredNow) {
        return desiredNow >= desired ? workers : workers * desiredNow / desired;
    }

    /** Whether the Machine may have been created in the place of one that was lost. */
    public boolean isMadeUpBy(Machine machine) {
        return machine.pool().equals(pool)
                && !machine.zone().equals(domain)
                && !machine.created().isBefore(since);
    }

    private static JsonNode write(List<LostSpread> all) {
        ArrayNode json = Json.array();
        all.forEach(lost -> json.addObject()
                .put("pool", lost.pool)
                .put("domain", lost.domain)
                .put("since", lost.since.toString())
                .put("workers", lost.workers)
                .put("desired", lost.desired));
        return json;
    }

    private static List<LostSpread> read(JsonNode json) {
        return json.valueStream()
                .flatMap(entry -> Json.instant(entry.path("since"))
                        .map(since -> new LostSpread(
                                Json.text(entry, "pool"),
                                Json.text(entry, "domain"),
                                since,
                                entry.path("workers").asInt(),
                                entry.path("desired").asInt()))
                        .stream())
                .toList();
    }
}
