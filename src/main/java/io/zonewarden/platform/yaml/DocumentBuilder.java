package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.Document.RepeatedKey;
import io.zonewarden.platform.yaml.ManifestException.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;

/** Builds documents from parser events: resolves aliases and merge keys, opens Lists, and enforces the {@link Limits}. */
final class DocumentBuilder {
    private final Supplier<Event> events;
    private final Optional<Variables> variables;
    private final Consumer<Document> receiver;
    private final Map<String, Node> anchors = new HashMap<>();
    private final List<RepeatedKey> repeatedKeys = new ArrayList<>();
    private long aliasCredit = Limits.ALIAS_ALLOWANCE;
    private long valuesHeld;
    private long anchorsDefined;

    DocumentBuilder(Supplier<Event> events, Optional<Variables> variables, Consumer<Document> receiver) {
        this.variables = variables;
        this.events = events;
        this.receiver = receiver;
    }

    void run() {
        for (Event event = events.get(); !event.is(Event.ID.StreamEnd); event = events.get()) {
            if (!(event instanceof NodeEvent)) {
                continue;
            }
            Node root = compose(event, 0, true);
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
    private Node compose(Event event, int depth, boolean ofObjects) {
        if (event instanceof AliasEvent alias) {
            return alias(alias, depth);
        }
        aliasCredit += Limits.ALIAS_RATIO;
        charge(Node.weightOf(textOf(event)), depth, event);
        Node node = event instanceof ScalarEvent scalar
                ? Node.scalar(valueOf(scalar), positionOf(scalar), scalar.getValue())
                : event.is(Event.ID.MappingStart) ? mapping(event, depth) : sequence(event, depth, ofObjects);
        if (event instanceof NodeEvent anchored && anchored.getAnchor() != null) {
            anchors.put(anchored.getAnchor(), node);
            anchorsDefined++;
        }
        return node;
    }

    private Node alias(AliasEvent event, int depth) {
        Node anchored = anchors.get(event.getAnchor());
        if (anchored == null) {
            throw new ManifestException(
                    Kind.SYNTAX,
                    positionOf(event),
                    "the alias *" + Text.truncate(event.getAnchor(), 60)
                            + " has no finished anchor before it in this document; define one, or quote the value");
        }
        aliasCredit -= anchored.weight();
        if (aliasCredit < 0) {
            throw new ManifestException(
                    Kind.LIMIT,
                    positionOf(event),
                    "aliases expand to more than " + Limits.ALIAS_RATIO + " times what is written; use fewer");
        }
        charge(anchored.weight(), depth + anchored.height(), event);
        return anchored.at(positionOf(event));
    }

    private void charge(long values, int depth, Event event) {
        valuesHeld += values;
        if (depth > Limits.DEPTH) {
            throw new ManifestException(
                    Kind.LIMIT, positionOf(event), "nested more than " + Limits.DEPTH + " levels deep; flatten it");
        }
        if (valuesHeld > Limits.DOCUMENT_VALUES) {
            throw new ManifestException(
                    Kind.LIMIT,
                    positionOf(event),
                    "the document holds more than " + Limits.DOCUMENT_VALUES + " values; split it");
        }
    }

    private Node sequence(Event start, int depth, boolean ofObjects) {
        ArrayNode array = Json.array();
        List<Node> items = new ArrayList<>();
        for (Event event = events.get(); !event.is(Event.ID.SequenceEnd); event = events.get()) {
            long heldBefore = valuesHeld;
            long anchorsBefore = anchorsDefined;
            int repeatedBefore = repeatedKeys.size();
            Node item = compose(event, depth + 1, false);
            if (ofObjects && item.value().has("apiVersion") && item.value().has("kind")) {
                // Delivered at once, so that a List needs the memory of only one item. Its kind may come after
                // its items, so we cannot wait for that.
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

    private Node mapping(Event start, int depth) {
        Map<String, Node> fields = new LinkedHashMap<>();
        List<Node> merged = new ArrayList<>();
        for (Event key = events.get(); !key.is(Event.ID.MappingEnd); key = events.get()) {
            if (key instanceof ScalarEvent scalar
                    && scalar.isPlain()
                    && scalar.getValue().equals("<<")) {
                Node value = compose(events.get(), depth + 1, false);
                merged.addAll(value.value().isArray() ? value.items() : List.of(value));
                continue;
            }
            String name = name(key, depth);
            Node value = compose(events.get(), depth + 1, depth == 0 && name.equals("items"));
            Node earlier = fields.put(name, value.at(positionOf(key)));
            if (earlier != null) {
                repeatedKeys.add(new RepeatedKey(name, earlier.position(), positionOf(key)));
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

    private String name(Event key, int depth) {
        if (textOf(key).startsWith("\u00a0")) {
            // Valid YAML, but the key lands at another level, where no rule would see it.
            throw new ManifestException(Kind.SYNTAX, positionOf(key), "the key is not indented as it looks");
        }
        if (key instanceof ScalarEvent scalar && scalar.getAnchor() == null) {
            charge(Node.weightOf(textOf(key)) - 1, depth, key);
            return variables.map(known -> known.expand(textOf(key))).orElse(textOf(key));
        }
        JsonNode name = compose(key, depth + 1, false).value();
        if (name.isContainerNode()) {
            throw new ManifestException(
                    Kind.SYNTAX, positionOf(key), "a key must be text, not a mapping or a list; quote it");
        }
        return name.asText();
    }

    private JsonNode valueOf(ScalarEvent scalar) {
        return variables.isPresent() ? variables.get().resolve(scalar) : Scalars.resolve(scalar);
    }

    private static String textOf(Event event) {
        return event instanceof ScalarEvent scalar ? scalar.getValue() : "";
    }

    private static Position positionOf(Event event) {
        return Position.of(event.getStartMark());
    }

    private static Node container(JsonNode value, Event start, Map<String, Node> fields, List<Node> items) {
        long weight = 1;
        int height = 0;
        for (Node child : value.isArray() ? items : fields.values()) {
            weight += child.weight();
            height = Math.max(height, child.height());
        }
        for (String key : fields.keySet()) {
            weight += Node.weightOf(key) - 1;
        }
        return new Node(value, positionOf(start), fields, items, weight, height + 1);
    }
}
