package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a kustomize patch may change. Patches are never applied, so this errs on the side of "may".
 *
 * @param kind "" for any
 * @param name "" for any
 * @param fields every key and path segment that the patch mentions
 * @param opaque whether it is inline or a list of operations, so that no rule sees what it sets
 * @param replaced the fields that it removes, or replaces with all that is below them
 * @param onlyLabels whether it is a transformer of labels and selectors
 */
record Patch(String kind, String name, Set<String> fields, boolean opaque, Set<String> replaced, boolean onlyLabels) {
    private static final Set<String> MERGED_LISTS = Set.of("containers", "initContainers", "ports", "volumes");

    Patch(String kind, String name, Set<String> fields) {
        this(kind, name, fields, false, fields, false);
    }

    static Patch ofLabels(List<JsonNode> labels) {
        Set<String> fields = new HashSet<>();
        labels.forEach(part -> collectFields(part, fields));
        return new Patch("", "", fields, false, Set.of(), true);
    }

    /** @param target the kustomization's selector for it, or a missing node */
    static Patch of(JsonNode target, List<JsonNode> content, boolean inline) {
        boolean opaque = inline || content.stream().anyMatch(part -> part.has("op"));
        Set<String> fields = new HashSet<>();
        content.forEach(part -> collectFields(part, fields));
        Set<String> replaced = new HashSet<>();
        content.forEach(part -> collectReplaced(part, replaced));
        JsonNode kind = (target.isObject() ? target : content.get(0)).path("kind");
        JsonNode name = target.isObject() ? target.path("name") : content.get(0).at("/metadata/name");
        return new Patch(literal(Json.text(kind)), literal(Json.text(name)), fields, opaque, replaced, false);
    }

    boolean targets(JsonNode object) {
        return (kind.isEmpty() || kind.equals(Json.text(object, "kind")))
                && (name.isEmpty() || name.equals(Json.text(object.at("/metadata/name"))));
    }

    /** {@code $patch} deletes or replaces what it does not mention. */
    boolean mayChange(Collection<String> names) {
        return fields.contains("$patch") || !Collections.disjoint(fields, names);
    }

    boolean mayReplace(Collection<String> parents) {
        return !Collections.disjoint(replaced, parents);
    }

    /** A regular expression or a variable may match anything. */
    private static String literal(String text) {
        return text.matches("[\\w.-]*") ? text : "";
    }

    private static void collectFields(JsonNode node, Set<String> fields) {
        node.fieldNames().forEachRemaining(fields::add);
        if (node.has("op")) {
            for (String segment : Json.text(node, "path").split("/")) {
                fields.add(segment.replace("~1", "/"));
            }
        }
        node.forEach(child -> collectFields(child, fields));
    }

    /** The target of an operation, a null, and a list, unless it is one of a pod's that is merged by name. */
    private static void collectReplaced(JsonNode node, Set<String> replaced) {
        String path = Json.text(node, "path");
        if (node.has("op") && !path.endsWith("/-")) {
            String list = path.replaceFirst("/\\d+$", "");
            replaced.add(list.substring(list.lastIndexOf('/') + 1).replace("~1", "/"));
        }
        node.forEachEntry((field, value) -> {
            if (value.isNull() || (value.isArray() && !MERGED_LISTS.contains(field))) {
                replaced.add(field);
            }
        });
        node.forEach(child -> collectReplaced(child, replaced));
    }
}
