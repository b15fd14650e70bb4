package io.zonewarden.scheduler;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.zonewarden.platform.http.RefusedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What kube-scheduler sends. It is read as a stream, since a tree of thousands of Nodes would not fit in memory.
 *
 * @param whole whether it sent {@code Nodes} and not just {@code NodeNames}
 */
record ExtenderArgs(List<CandidateNode> candidates, boolean whole) {
    static final int MAX_NODES = 20_000;
    private static final int MAX_NAME_LENGTH = 253;
    private static final String ZONE = "topology.kubernetes.io/zone";
    private static final String OLD_ZONE = "failure-domain.beta.kubernetes.io/zone";
    private static final Set<String> ZONE_LABELS = Set.of(ZONE, OLD_ZONE);
    /** The limit on strings applies only to those that are read. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(4_096).build())
            .build();

    private interface Field {
        /** Reads the value, or leaves the parser on its first token to have it skipped. */
        void read(String name) throws IOException;
    }

    private interface Item {
        CandidateNode read() throws IOException;
    }

    /** Go matches field names in any case, and early schedulers wrote these in lower case. */
    static ExtenderArgs read(byte[] body) {
        Map<Boolean, List<CandidateNode>> found = new HashMap<>();
        try (JsonParser parser = JSON.createParser(body)) {
            parser.nextToken();
            require(parser.currentTokenLocation().getByteOffset() >= 0, "the body must be JSON in UTF-8");
            fields(parser, "the body", field -> {
                if (field.equalsIgnoreCase("Nodes") && !parser.hasToken(JsonToken.VALUE_NULL)) {
                    found.put(true, nodeList(parser, body));
                } else if (field.equalsIgnoreCase("NodeNames") && !parser.hasToken(JsonToken.VALUE_NULL)) {
                    found.put(
                            false,
                            items(
                                    parser,
                                    "NodeNames",
                                    () -> new CandidateNode(name(parser, "each of NodeNames"), "", Optional.empty())));
                }
            });
            require(parser.nextToken() == null, "the body must be one JSON object");
        } catch (IOException e) {
            throw new RefusedException(
                    400,
                    "the body cannot be read as JSON: "
                            + (e instanceof JsonProcessingException syntax
                                    ? syntax.getOriginalMessage()
                                    : e.getMessage()));
        }
        require(!found.isEmpty(), "the body must have Nodes or NodeNames");
        List<CandidateNode> nodes = found.getOrDefault(true, List.of());
        boolean whole = !nodes.isEmpty() || !found.containsKey(false);
        return new ExtenderArgs(whole ? nodes : found.getOrDefault(false, List.of()), whole);
    }

    private static List<CandidateNode> nodeList(JsonParser parser, byte[] body) throws IOException {
        List<CandidateNode> nodes = new ArrayList<>();
        fields(parser, "Nodes", field -> {
            if (field.equals("items")) {
                nodes.clear();
                nodes.addAll(items(parser, "Nodes.items", () -> node(parser, body)));
            }
        });
        return nodes;
    }

    private static CandidateNode node(JsonParser parser, byte[] body) throws IOException {
        int start = (int) parser.currentTokenLocation().getByteOffset();
        Map<String, String> values = new HashMap<>();
        fields(parser, "each of Nodes.items", field -> {
            if (field.equals("metadata")) {
                metadata(parser, values);
            }
        });
        require(values.containsKey("name"), "each of Nodes.items must have a metadata.name");
        int end = (int) parser.currentTokenLocation().getByteOffset() + 1;
        return new CandidateNode(
                values.getOrDefault("name", ""),
                values.getOrDefault(ZONE, values.getOrDefault(OLD_ZONE, "")),
                Optional.of(ByteBuffer.wrap(body, start, end - start)));
    }

    private static void metadata(JsonParser parser, Map<String, String> values) throws IOException {
        fields(parser, "a Node's metadata", field -> {
            if (field.equals("name")) {
                values.put("name", name(parser, "a Node's metadata.name"));
            } else if (field.equals("labels")) {
                fields(parser, "a Node's labels", label -> {
                    if (ZONE_LABELS.contains(label) && parser.hasToken(JsonToken.VALUE_STRING)) {
                        values.put(label, parser.getText());
                    }
                });
            }
        });
    }

    private static String name(JsonParser parser, String what) throws IOException {
        String name = parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : "";
        if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
            throw new RefusedException(400, what + " must be a string of 1 to " + MAX_NAME_LENGTH + " characters");
        }
        return name;
    }

    private static void fields(JsonParser parser, String what, Field reader) throws IOException {
        if (opens(parser, JsonToken.START_OBJECT, what)) {
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                parser.nextToken();
                reader.read(field);
                parser.skipChildren();
            }
        }
    }

    private static List<CandidateNode> items(JsonParser parser, String what, Item reader) throws IOException {
        List<CandidateNode> items = new ArrayList<>();
        if (opens(parser, JsonToken.START_ARRAY, what)) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                if (items.size() == MAX_NODES) {
                    throw new RefusedException(
                            413, what + " has over " + MAX_NODES + " Nodes; lower percentageOfNodesToScore");
                }
                items.add(reader.read());
            }
        }
        return items;
    }

    /** False for null, which is how Go writes an empty list or map. */
    private static boolean opens(JsonParser parser, JsonToken start, String what) {
        if (!parser.hasToken(start) && !parser.hasToken(JsonToken.VALUE_NULL)) {
            throw new RefusedException(
                    400, what + " must be " + (start == JsonToken.START_ARRAY ? "a list" : "an object"));
        }
        return parser.hasToken(start);
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new RefusedException(400, problem);
        }
    }
}
