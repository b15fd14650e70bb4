package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;

/** What any release has written on other people's objects, and the edits that take it off. */
final class MarkRemoval {
    static final String CONDITION = "SufficientNodes";
    static final String POOL = "zonewarden.io/pool";
    static final String FINALIZER = "zonewarden.io/children";
    static final List<String> FIELD_MANAGERS = List.of("zonewarden", "zonewarden-conditions");
    static final List<String> MACHINE_ANNOTATIONS = List.of(
            Marks.REASON,
            Marks.STEERED_FROM,
            Marks.RESERVATION,
            Marks.OBSERVED_ZONE,
            Marks.DETACHED,
            Marks.HELD,
            Marks.HOLD_EXPIRED,
            Marks.RECHECK,
            Marks.MOVE_FAILED);
    static final List<String> CHILD_ANNOTATIONS = List.of("zonewarden.io/domain", "zonewarden.io/template-hash");
    static final List<String> CHILD_LABELS = List.of(POOL, "zonewarden.io/domain");

    /** Cluster API's annotations, which are ours only if their value says so. */
    static final List<String> BORROWED = List.of(Names.SKIP_REMEDIATION, Names.DELETE_MACHINE);

    /** Conversion moves a condition that was written in one version of Cluster API to another place in the other. */
    private static final List<String> CONDITION_PARENTS =
            List.of("/status", "/status/deprecated/v1beta1", "/status/v1beta2");

    private MarkRemoval() {}

    static boolean isOurs(String borrowedValue) {
        return borrowedValue.startsWith(Marks.PREFIX);
    }

    static List<String> offMachine(ObjectNode machine) {
        List<String> annotations = new ArrayList<>(MACHINE_ANNOTATIONS);
        BORROWED.stream()
                .filter(name -> isOurs(Json.text(machine.at("/metadata/annotations"), name)))
                .forEach(annotations::add);
        List<String> done = remove(machine.at("/metadata/annotations"), "annotation", annotations);
        done.addAll(remove(machine.at("/metadata/labels"), "label", List.of(Marks.DETACHED)));
        return done;
    }

    static List<String> offCluster(ObjectNode cluster) {
        boolean removed = false;
        for (String parent : CONDITION_PARENTS) {
            if (cluster.at(parent).path("conditions") instanceof ArrayNode conditions) {
                int before = conditions.size();
                conditions.removeIf(condition -> Json.text(condition, "type").equals(CONDITION));
                removed |= conditions.size() < before;
            }
        }
        return removed ? List.of("remove condition " + CONDITION) : List.of();
    }

    /**
     * For a pool's child, and for the sets below it, to which its controller copies them. A label that the selector
     * uses stays, or the child would lose its Machines or pods.
     */
    static List<String> offChild(ObjectNode child) {
        JsonNode selector = child.at("/spec/selector");
        List<String> unselected = CHILD_LABELS.stream()
                .filter(label -> !selector.path("matchLabels").has(label)
                        && !selector.findValuesAsText("key").contains(label))
                .toList();
        List<String> done = remove(child.at("/metadata/annotations"), "annotation", CHILD_ANNOTATIONS);
        done.addAll(remove(child.at("/metadata/labels"), "label", unselected));
        // Cluster API changes its Machines' labels in place. A Deployment would roll.
        if (child.path("spec").has("clusterName")) {
            done.addAll(remove(child.at("/spec/template/metadata/labels"), "label", unselected));
        }
        return done;
    }

    static List<String> offPool(ObjectNode pool) {
        if (!Json.strings(pool.at("/metadata/finalizers")).contains(FINALIZER)) {
            return List.of();
        }
        pool.withArray("/metadata/finalizers").removeIf(name -> Json.text(name).equals(FINALIZER));
        return List.of("remove finalizer " + FINALIZER);
    }

    /** The fields stay, and belong to nobody until somebody sets them. */
    static List<String> offManagedFields(ObjectNode object) {
        if (!(object.at("/metadata/managedFields") instanceof ArrayNode entries)) {
            return List.of();
        }
        int before = entries.size();
        entries.removeIf(entry -> FIELD_MANAGERS.contains(Json.text(entry, "manager")));
        if (entries.size() == before) {
            return List.of();
        }
        if (entries.isEmpty()) {
            // The API server takes an empty list to mean no change, and one empty entry to mean none.
            entries.addObject();
        }
        return List.of("remove our managedFields");
    }

    private static List<String> remove(JsonNode map, String what, List<String> names) {
        List<String> done = new ArrayList<>();
        for (String name : names) {
            if (map instanceof ObjectNode entries && entries.remove(name) != null) {
                done.add("remove " + what + " " + name);
            }
        }
        return done;
    }
}
