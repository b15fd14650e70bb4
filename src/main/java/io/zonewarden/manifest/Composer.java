package io.zonewarden.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.Document.RepeatedKey;
import io.zonewarden.manifest.ManifestException.Kind;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Builds documents from tokens: resolves aliases and merge keys, opens Lists, and holds the {@link Limits}. */
final class Composer {
    private final Supplier<Token> tokens;
    private final Consumer<Document> receiver;
    private final Map<String, Node> anchors = new HashMap<>();
    private final List<RepeatedKey> repeatedKeys = new ArrayList<>();
    private long aliasCredit = Limits.ALIAS_ALLOWANCE;
    private long valuesHeld;
    private long anchorsDefined;

    Composer(Supplier<Token> tokens, Consumer<Document> receiver) {
        this.tokens = tokens;
        this.receiver = receiver;
    }

    void run() {
        for (Token token = tokens.get(); token.type() != Token.Type.END; token = tokens.get()) {
            Node root = compose(token, 0, true);
            if (!root.value().isNull()) {
                deliver(root, repeatedKeys);
            }
            anchors.clear();
            repeatedKeys.clear();
            valuesHeld = 0;
        }
    }

    private void deliver(Node node, List<RepeatedKey> repeated) {
        String kind = Json.text(node.value(), "kind");
        Node items = node.value().isArray() ? node : node.fields().get("items");
        if (items == null || !(node.value().isArray() || kind.endsWith("List"))) {
            receiver.accept(new Document(node, repeated));
            return;
        }
        // The API server leaves the kind out of the items of a typed list, such as a PodList.
        boolean typed = kind.length() > "List".length();
        for (Node item : items.items()) {
            if (typed && item.value() instanceof ObjectNode object && !object.has("kind")) {
                object.put("apiVersion", Json.text(node.value(), "apiVersion"))
                        .put("kind", kind.substring(0, kind.length() - "List".length()));
            }
            deliver(item, List.of());
        }
    }

    /** @param ofObjects whether a sequence here lists objects, as {@code items} does */
    private Node compose(Token token, int depth, boolean ofObjects) {
        if (token.type() == Token.Type.ALIAS) {
            return alias(token, depth);
        }
        aliasCredit += Limits.ALIAS_RATIO;
        hold(Node.weightOf(token.text()), depth, token);
        Node node = switch (token.type()) {
            case MAPPING -> mapping(token, depth);
            case SEQUENCE -> sequence(token, depth, ofObjects);
            default -> Node.scalar(token.value(), token.position(), token.text());
        };
        if (!token.anchor().isEmpty()) {
            anchors.put(token.anchor(), node);
            anchorsDefined++;
        }
        return node;
    }

    private Node alias(Token token, int depth) {
        Node anchored = anchors.get(token.anchor());
        if (anchored == null) {
            throw new ManifestException(
                    Kind.SYNTAX,
                    token.position(),
                    "the alias *" + Text.truncate(token.anchor(), 60)
                            + " has no finished anchor before it in this document; define one, or quote the value");
        }
        aliasCredit -= anchored.weight();
        if (aliasCredit < 0) {
            throw new ManifestException(
                    Kind.LIMIT,
                    token.position(),
                    "aliases expand to more than " + Limits.ALIAS_RATIO + " times what is written; use fewer");
        }
        hold(anchored.weight(), depth + anchored.height(), token);
        return anchored.at(token.position());
    }

    private void hold(long values, int depth, Token token) {
        valuesHeld += values;
        if (depth > Limits.DEPTH) {
            throw new ManifestException(
                    Kind.LIMIT, token.position(), "nested more than " + Limits.DEPTH + " levels deep; flatten it");
        }
        if (valuesHeld > Limits.DOCUMENT_VALUES) {
            throw new ManifestException(
                    Kind.LIMIT,
                    token.position(),
                    "the document holds more than " + Limits.DOCUMENT_VALUES + " values; split it");
        }
    }

    private Node sequence(Token start, int depth, boolean ofObjects) {
        ArrayNode array = Json.array();
        List<Node> items = new ArrayList<>();
        for (Token token = tokens.get(); token.type() != Token.Type.END; token = tokens.get()) {
            long heldBefore = valuesHeld;
            long anchorsBefore = anchorsDefined;
            int repeatedBefore = repeatedKeys.size();
            Node item = compose(token, depth + 1, false);
            if (ofObjects && item.value().has("apiVersion") && item.value().has("kind")) {
                // Handed on at once, so that a List costs the memory of one item. Its own kind may come last.
                List<RepeatedKey> repeated = repeatedKeys.subList(repeatedBefore, repeatedKeys.size());
                deliver(item, repeated);
                repeated.clear();
                if (anchorsDefined == anchorsBefore) {
                    valuesHeld = heldBefore;
                }
            } else {
                items.add(item);
                array.add(item.value());
            }
        }
        return container(array, start, Map.of(), items);
    }

    private Node mapping(Token start, int depth) {
        Map<String, Node> fields = new LinkedHashMap<>();
        List<Node> merged = new ArrayList<>();
        for (Token key = tokens.get(); key.type() != Token.Type.END; key = tokens.get()) {
            if (key.type() == Token.Type.MERGE_KEY) {
                Node value = compose(tokens.get(), depth + 1, false);
                merged.addAll(value.value().isArray() ? value.items() : List.of(value));
                continue;
            }
            String name = name(key, depth);
            Node value = compose(tokens.get(), depth + 1, depth == 0 && name.equals("items"));
            Node earlier = fields.put(name, value.at(key.position()));
            if (earlier != null) {
                repeatedKeys.add(new RepeatedKey(name, earlier.position(), key.position()));
            }
        }
        for (Node source : merged) {
            if (!source.value().isObject()) {
                throw new ManifestException(
                        Kind.SYNTAX, source.position(), "<< merges mappings only; give it the alias of one");
            }
            source.fields().forEach(fields::putIfAbsent);
        }
        ObjectNode object = Json.object();
        fields.forEach((name, field) -> object.set(name, field.value()));
        return container(object, start, fields, List.of());
    }

    private String name(Token key, int depth) {
        if (key.text().startsWith("\u00a0")) {
            // Valid YAML, but the key lands at another level, where no rule would see it.
            throw new ManifestException(Kind.SYNTAX, key.position(), "the key is not indented as it looks");
        }
        if (key.type() == Token.Type.SCALAR && key.anchor().isEmpty()) {
            hold(Node.weightOf(key.text()) - 1, depth, key);
            return key.text();
        }
        JsonNode name = compose(key, depth + 1, false).value();
        if (name.isContainerNode()) {
            throw new ManifestException(
                    Kind.SYNTAX, key.position(), "a key must be text, not a mapping or a list; quote it");
        }
        return name.asText();
    }

    private static Node container(JsonNode value, Token start, Map<String, Node> fields, List<Node> items) {
        long weight = 1;
        int height = 0;
        for (Node child : value.isArray() ? items : fields.values()) {
            weight += child.weight();
            height = Math.max(height, child.height());
        }
        for (String key : fields.keySet()) {
            weight += Node.weightOf(key) - 1;
        }
        return new Node(value, start.position(), fields, items, weight, height + 1);
    }
}
