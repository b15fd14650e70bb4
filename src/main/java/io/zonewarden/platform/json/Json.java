package io.zonewarden.platform.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.text.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;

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

    /** Keeps no table of the field names that it has read. Users choose some of those, at any length. */
    public static final JsonFactory FORGETFUL = MAPPER.getFactory()
            .rebuild()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    /** No name of an object or of a failure domain is longer. */
    private static final int MAX_SHORT_TEXT = 256;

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

    /** A name or the like, cut short if it is longer than any should be. Many schemas set no limit. */
    public static String shortText(JsonNode parent, String field) {
        return Text.truncate(text(parent, field), MAX_SHORT_TEXT);
    }

    /** Short text that many cached objects repeat, kept once. Unlike {@link String#intern}, this table cannot grow. */
    public static String sharedText(JsonNode parent, String field) {
        String text = shortText(parent, field);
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

    /** An object's identity and version with these of its fields, and none of its other metadata. */
    public static ObjectNode keeping(JsonNode object, String... fields) {
        ObjectNode kept = object();
        Stream.of(fields).filter(object::has).forEach(field -> kept.set(field, object.get(field)));
        JsonNode metadata = object.path("metadata");
        Stream.of("namespace", "name", "uid", "resourceVersion", "generation")
                .filter(metadata::has)
                .forEach(field -> kept.withObjectProperty("metadata").set(field, metadata.get(field)));
        return kept;
    }

    public static Optional<Instant> instant(JsonNode node) {
        return Times.parse(text(node));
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
