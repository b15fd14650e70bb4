package io.zonewarden.platform.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Kubernetes' label selector, from an object's field or from kubectl's {@code -l}. An empty one selects everything. */
public record LabelSelector(List<Requirement> requirements) {
    public static final LabelSelector ALL = new LabelSelector(List.of());

    private static final String KEY = "([\\w][-\\w./]*)";
    private static final Pattern EXISTENCE = Pattern.compile("(!?)\\s*" + KEY);
    private static final Pattern EQUALITY = Pattern.compile(KEY + "\\s*(!=|==?)\\s*([-\\w.]*)");
    private static final Pattern MEMBERSHIP = Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(([-\\w.,\\s]+)\\)");
    private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^(]*\\))");

    /** @param operator In, NotIn, Exists or DoesNotExist; any other matches nothing */
    public record Requirement(String key, String operator, List<String> values) {
        public Requirement {
            values = values.stream().distinct().sorted().toList();
        }

        public boolean matches(Map<String, String> labels) {
            boolean listed = labels.containsKey(key) && values.contains(labels.get(key));
            return switch (operator) {
                case "In" -> listed;
                case "NotIn" -> !listed;
                case "Exists" -> labels.containsKey(key);
                case "DoesNotExist" -> !labels.containsKey(key);
                default -> false;
            };
        }

        @Override
        public String toString() {
            return switch (operator) {
                case "In" -> values.size() == 1 ? key + "=" + values.get(0) : key + " in " + bracketed();
                case "NotIn" -> values.size() == 1 ? key + "!=" + values.get(0) : key + " notin " + bracketed();
                case "DoesNotExist" -> "!" + key;
                default -> key;
            };
        }

        private String bracketed() {
            return "(" + String.join(",", values) + ")";
        }
    }

    /** Sorted, so that selectors which say the same in another order are equal. */
    public LabelSelector {
        requirements = requirements.stream()
                .distinct()
                .sorted(Comparator.comparing(Requirement::toString))
                .toList();
    }

    public static LabelSelector of(JsonNode selector) {
        List<Requirement> all = new ArrayList<>();
        Json.stringMap(selector.path("matchLabels"))
                .forEach((key, value) -> all.add(new Requirement(key, "In", List.of(value))));
        for (JsonNode expression : selector.path("matchExpressions")) {
            all.add(new Requirement(
                    Json.text(expression, "key"),
                    Json.text(expression, "operator"),
                    Json.strings(expression.path("values"))));
        }
        return new LabelSelector(all);
    }

    /** Throws an {@link IllegalArgumentException} that names the part which it cannot read. */
    public static LabelSelector parse(String text) {
        return text.isBlank()
                ? ALL
                : new LabelSelector(List.of(COMMA_OUTSIDE_BRACKETS.split(text, -1)).stream()
                        .map(part -> requirement(part.strip()))
                        .toList());
    }

    public boolean matches(Map<String, String> labels) {
        return requirements.stream().allMatch(requirement -> requirement.matches(labels));
    }

    public boolean selectsAll() {
        return requirements.isEmpty();
    }

    public ObjectNode toJson() {
        ObjectNode json = Json.object();
        for (Requirement requirement : requirements) {
            if (requirement.operator().equals("In")
                    && requirement.values().size() == 1
                    && !json.path("matchLabels").has(requirement.key())) {
                json.withObjectProperty("matchLabels")
                        .put(requirement.key(), requirement.values().get(0));
            } else {
                ObjectNode expression = json.withArrayProperty("matchExpressions")
                        .addObject()
                        .put("key", requirement.key())
                        .put("operator", requirement.operator());
                requirement
                        .values()
                        .forEach(value -> expression.withArrayProperty("values").add(value));
            }
        }
        return json;
    }

    /** As {@code -l} takes it. */
    @Override
    public String toString() {
        return requirements.stream().map(Requirement::toString).collect(Collectors.joining(","));
    }

    private static Requirement requirement(String text) {
        Matcher existence = EXISTENCE.matcher(text);
        if (existence.matches()) {
            return new Requirement(
                    existence.group(2), existence.group(1).isEmpty() ? "Exists" : "DoesNotExist", List.of());
        }
        Matcher comparison = EQUALITY.matcher(text);
        if (!comparison.matches() && !comparison.usePattern(MEMBERSHIP).matches()) {
            throw new IllegalArgumentException(
                    "\"" + text + "\" is not a label selector; write key=value, key!=value, key in (a,b), key or !key");
        }
        return new Requirement(
                comparison.group(1),
                List.of("!=", "notin").contains(comparison.group(2)) ? "NotIn" : "In",
                List.of(comparison.group(3).strip().split("\\s*,\\s*", -1)));
    }
}
