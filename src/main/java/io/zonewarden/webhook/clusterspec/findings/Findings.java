package io.zonewarden.webhook.clusterspec.findings;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An object under inspection, and what the rules have found in it so far. */
public final class Findings {
    private static final int LONGEST_VALUE_SHOWN = 100;

    private final JsonNode root;
    private final List<Finding> found = new ArrayList<>();

    public Findings(JsonNode root) {
        this.root = root;
    }

    public static String quote(String value) {
        return '"' + Text.truncate(value, LONGEST_VALUE_SHOWN) + '"';
    }

    /** A value for a message. What a mapping or list holds is left out: it may be long, or secret. */
    public static String show(JsonNode value) {
        if (value.isContainerNode()) {
            return value.isArray() ? "a list" : "a mapping";
        }
        return value.isTextual() ? quote(value.textValue()) : value.isNull() ? "an empty value" : value.asText();
    }

    public JsonNode at(FieldPath path) {
        return path.in(root);
    }

    /** The paths of a list's items; none for anything else. */
    public List<FieldPath> items(FieldPath list) {
        JsonNode value = at(list);
        List<FieldPath> items = new ArrayList<>();
        for (int i = 0; value.isArray() && i < value.size(); i++) {
            items.add(list.item(i));
        }
        return items;
    }

    /** The fields that are set at a path such as {@code spec.subnets.*.cidr}, where * is any item or key. */
    public List<FieldPath> matching(String pattern) {
        Stream<FieldPath> paths = Stream.of(FieldPath.ROOT);
        for (String step : pattern.split("\\.")) {
            paths = paths.flatMap(path -> step.equals("*")
                    ? Stream.concat(
                            items(path).stream(), at(path).propertyStream().map(field -> path.child(field.getKey())))
                    : Stream.of(path.child(step)));
        }
        return paths.filter(path -> Json.isSet(at(path))).toList();
    }

    public void addAll(List<Finding> others) {
        found.addAll(others);
    }

    /** Adds an error as a warning, with the reason why it may be none. */
    public void addExcused(Rule rule, FieldPath path, String message, String subject, String reason) {
        if (!reportPlaceholder(path)) {
            found.add(new Finding(rule, path, message, subject).excused(reason));
        }
    }

    public void add(Rule rule, FieldPath path, String message) {
        add(rule, path, message, message);
    }

    /** If the field holds an unrendered placeholder, that is reported in place of the rule. */
    public void add(Rule rule, FieldPath path, String message, String subject) {
        if (!reportPlaceholder(path)) {
            found.add(new Finding(rule, path, message, subject));
        }
    }

    /** Whether the field holds an unrendered placeholder, which is then reported. */
    public boolean reportPlaceholder(FieldPath path) {
        String text = Json.text(at(path));
        Optional<Template> template = Template.in(text);
        template.ifPresent(kind ->
                found.add(new Finding(Rule.UNRENDERED_TEMPLATE, path, quote(text) + ": " + kind.advice(), text)));
        return template.isPresent();
    }

    /** Reports a value that is not what the field takes, as in "use a list of CIDRs". */
    public void wrongValue(FieldPath path, String wanted) {
        add(Rule.INVALID_VALUE, path, show(at(path)) + " is not valid here; use " + wanted);
    }

    /** @param suggestions the keys that were probably meant */
    public void unknownKey(FieldPath parent, String key, List<String> suggestions) {
        String remedy = suggestions.isEmpty()
                ? "remove it, or check its place"
                : "did you mean \"" + String.join("\" or \"", suggestions) + "\"?";
        found.add(new Finding(Rule.UNKNOWN_KEY, parent.child(key), "unknown key " + quote(key) + "; " + remedy, key));
    }

    public List<Finding> list() {
        return List.copyOf(found);
    }
}
