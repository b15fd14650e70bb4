package io.zonewarden.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Reads trees as Kubernetes does: absent, null and empty mean the same. */
public final class Json {
    /** Above the API server's own limit of 10,000, so that no stored object can poison a list. */
    private static final int MAX_DEPTH = 20_000;

    public static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private static final AtomicReferenceArray<String> RECENT = new AtomicReferenceArray<>(4096);

    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ArrayNode array() {
        return JsonNodeFactory.instance.arrayNode();
    }

    /** The node's text, or "" for anything that is not a string. */
    public static String text(JsonNode node) {
        return node.isTextual() ? node.textValue() : "";
    }

    public static String text(JsonNode parent, String field) {
        return text(parent.path(field));
    }

    /** Text that many cached objects repeat, kept once. Unlike {@link String#intern}, this table cannot grow. */
    public static String sharedText(JsonNode parent, String field) {
        String text = text(parent, field);
        int slot = Math.floorMod(text.hashCode(), RECENT.length());
        String recent = RECENT.get(slot);
        if (text.equals(recent)) {
            return recent;
        }
        RECENT.set(slot, text);
        return text;
    }

    public static boolean isSet(JsonNode node) {
        return !node.isMissingNode() && !node.isNull();
    }

    public static List<String> strings(JsonNode array) {
        List<String> strings = new ArrayList<>(array.size());
        array.forEach(element -> strings.add(text(element)));
        return Collections.unmodifiableList(strings);
    }

    /** Labels, annotations and the like, sorted by key. */
    public static Map<String, String> stringMap(JsonNode object) {
        if (object.isEmpty()) {
            return Map.of();
        }
        Map<String, String> map = new TreeMap<>();
        object.properties().forEach(field -> map.put(field.getKey(), text(field.getValue())));
        return Collections.unmodifiableMap(map);
    }

    public static Optional<Instant> instant(JsonNode node) {
        try {
            return node.isTextual()
                    ? Optional.of(OffsetDateTime.parse(node.textValue()).toInstant())
                    : Optional.empty();
        } catch (DateTimeParseException notATime) {
            return Optional.empty();
        }
    }

    public static JsonNode parse(String json) {
        try {
            return MAPPER.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] bytes(JsonNode node) {
        try {
            return MAPPER.writeValueAsBytes(node);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
