package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The path of a field, written as Kubernetes writes it: {@code spec.containers[0].env}, {@code labels[a.io/b]}. */
public record FieldPath(List<Step> steps) {
    public static final FieldPath ROOT = new FieldPath(List.of());

    private static final Pattern WORD = Pattern.compile("[\\w-]+");
    private static final int LONGEST_KEY_SHOWN = 100;

    public sealed interface Step {}

    public record Name(String name) implements Step {}

    public record Index(int index) implements Step {}

    public static FieldPath of(String... names) {
        return ROOT.child(names);
    }

    public FieldPath child(String... names) {
        List<Step> longer = new ArrayList<>(steps);
        for (String name : names) {
            longer.add(new Name(name));
        }
        return new FieldPath(List.copyOf(longer));
    }

    public FieldPath item(int index) {
        List<Step> longer = new ArrayList<>(steps);
        longer.add(new Index(index));
        return new FieldPath(List.copyOf(longer));
    }

    /** The value there, or a missing node. */
    public JsonNode in(JsonNode root) {
        JsonNode value = root;
        for (Step step : steps) {
            value = step instanceof Name field ? value.path(field.name()) : value.path(((Index) step).index());
        }
        return value;
    }

    @Override
    public String toString() {
        StringBuilder written = new StringBuilder();
        for (Step step : steps) {
            if (step instanceof Name field) {
                String name = Text.truncate(field.name(), LONGEST_KEY_SHOWN);
                written.append(WORD.matcher(name).matches() ? (written.isEmpty() ? "" : ".") + name : "[" + name + "]");
            } else {
                written.append('[').append(((Index) step).index()).append(']');
            }
        }
        return written.toString();
    }
}
