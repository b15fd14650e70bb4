package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A ledger as a ConfigMap's data. Write time grows with size, so what a burst's reservations share is written once,
 * and each is a short array: id, expiry in epoch seconds, domain, Machine name, and false unless it is verified.
 */
final class LedgerFormat {
    static final int VERSION = 1;
    private static final long LAST_SECOND =
            Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

    /** A ConfigMap's 1 MiB, less room for the version and the Cluster's name. */
    private static final int MAX_BYTES = (1 << 20) - 1_024;

    private static final int HEADING_SYNTAX_BYTES = "{'pool':'','revision':'','controller':'','entries':[]},".length();
    private static final int ENTRY_SYNTAX_BYTES = "['',1893456120,'',''],".length();

    sealed interface Contents {}

    record Entries(List<Reservation> reservations) implements Contents {}

    record Corrupt() implements Contents {}

    /** A later release wrote it, during a rolling upgrade or before a rollback. */
    record TooNew(int version) implements Contents {}

    private record Heading(SpreadGroup group, String controller) {}

    private LedgerFormat() {}

    static ObjectNode write(List<Reservation> reservations) {
        ArrayNode groups = Json.array();
        Map<Heading, ArrayNode> entries = new HashMap<>();
        for (Reservation reservation : reservations) {
            ArrayNode entry = entries.computeIfAbsent(
                            new Heading(reservation.group(), reservation.controller()),
                            heading -> groups.addObject()
                                    .put("pool", heading.group().pool())
                                    .put("revision", heading.group().revision())
                                    .put("controller", heading.controller())
                                    .putArray("entries"))
                    .addArray()
                    .add(reservation.id())
                    .add(reservation.expires().getEpochSecond())
                    .add(reservation.domain())
                    .add(reservation.machineName());
            if (!reservation.verified()) {
                entry.add(false);
            }
        }
        return Json.object().put("version", String.valueOf(VERSION)).put("reservations", groups.toString());
    }

    /** How many of these, from the first, one ledger holds. */
    static int howManyFit(List<Reservation> reservations) {
        Set<Heading> headings = new HashSet<>();
        int limit = Math.min(reservations.size(), LedgerStore.CAPACITY);
        int bytes = 0;
        for (int count = 0; count < limit; count++) {
            Reservation entry = reservations.get(count);
            if (headings.add(new Heading(entry.group(), entry.controller()))) {
                bytes += HEADING_SYNTAX_BYTES
                        + size(entry.group().pool(), entry.group().revision(), entry.controller());
            }
            bytes += ENTRY_SYNTAX_BYTES
                    + size(entry.id(), entry.domain(), entry.machineName(), entry.verified() ? "" : ",false");
            if (bytes > MAX_BYTES) {
                return count;
            }
        }
        return limit;
    }

    static Contents read(JsonNode data) {
        int version = data.path("version").asInt();
        if (version != VERSION) {
            return version > VERSION ? new TooNew(version) : new Corrupt();
        }
        try {
            return read(Json.MAPPER.readTree(Json.text(data, "reservations")), new ArrayList<>());
        } catch (JsonProcessingException notJson) {
            return new Corrupt();
        }
    }

    private static int size(String... texts) {
        int bytes = 0;
        for (String text : texts) {
            bytes += JsonStringEncoder.getInstance().quoteAsUTF8(text).length;
        }
        return bytes;
    }

    private static Contents read(JsonNode groups, List<Reservation> reservations) {
        for (JsonNode heading : groups) {
            SpreadGroup group = new SpreadGroup(Json.text(heading, "pool"), Json.text(heading, "revision"));
            if (group.pool().isEmpty() || !heading.path("entries").isArray()) {
                return new Corrupt();
            }
            for (JsonNode entry : heading.path("entries")) {
                String id = Json.text(entry.path(0));
                long expires = entry.path(1).asLong();
                String domain = Json.text(entry.path(2));
                if (id.isEmpty() || domain.isEmpty() || expires <= 0 || expires > LAST_SECOND) {
                    return new Corrupt();
                }
                reservations.add(new Reservation(
                        id,
                        group,
                        domain,
                        Json.text(entry.path(3)),
                        Json.text(heading, "controller"),
                        Instant.ofEpochSecond(expires),
                        entry.path(4).asBoolean(true)));
            }
        }
        return groups.isArray() ? new Entries(reservations) : new Corrupt();
    }
}
