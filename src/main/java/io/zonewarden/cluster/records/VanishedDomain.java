package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * A domain that a Cluster no longer publishes, and that its workers are still in. Some providers drop a domain on a
 * passing error, so one counts as removed only after a grace period.
 */
public record VanishedDomain(Instant since, Instant graceEnds) {
    /** By domain. */
    public static final RecordKind<Map<String, VanishedDomain>> RECORDS =
            RecordKind.ofJson("vanished", "domains", Map.of(), VanishedDomain::read, VanishedDomain::write);

    private static JsonNode write(Map<String, VanishedDomain> vanished) {
        ObjectNode domains = Json.object();
        vanished.forEach((name, domain) -> domains.putObject(name)
                .put("since", domain.since().toString())
                .put("graceEnds", domain.graceEnds().toString()));
        return domains;
    }

    private static Map<String, VanishedDomain> read(JsonNode domains) {
        Map<String, VanishedDomain> vanished = new TreeMap<>();
        domains.forEachEntry((name, entry) -> Json.instant(entry.path("since"))
                .flatMap(since -> Json.instant(entry.path("graceEnds")).map(end -> new VanishedDomain(since, end)))
                .ifPresent(domain -> vanished.put(name, domain)));
        return vanished;
    }
}
