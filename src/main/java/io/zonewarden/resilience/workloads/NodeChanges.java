package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What we have done to a Node, and so must undo. It is an annotation on that Node, written in the same patch.
 *
 * @param labelsOff with the values that they had
 * @param excluded from external load balancers
 * @param fenced it has the taint {@link Taint#OUT_OF_SERVICE}
 * @param kept cluster-autoscaler may not remove it
 */
public record NodeChanges(
        Map<String, String> labelsOff, boolean cordoned, boolean excluded, boolean fenced, boolean kept) {
    public static final String ANNOTATION = "zonewarden.io/changed";
    public static final NodeChanges NONE = new NodeChanges(Map.of(), false, false, false, false);

    static final String EXCLUDE = "node.kubernetes.io/exclude-from-external-load-balancers";
    static final String NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

    /** One that cannot be read says nothing. */
    static NodeChanges read(String annotation) {
        try {
            JsonNode json = Json.parse(annotation);
            return new NodeChanges(
                    Json.stringMap(json.path("labelsOff")),
                    json.path("cordoned").booleanValue(),
                    json.path("excluded").booleanValue(),
                    json.path("fenced").booleanValue(),
                    json.path("kept").booleanValue());
        } catch (UncheckedIOException notJson) {
            return NONE;
        }
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    public NodeChanges andFenced() {
        return new NodeChanges(labelsOff, cordoned, excluded, true, kept);
    }

    /** These without what somebody else has done to the Node already, since we undo only our own work. */
    public NodeChanges ownOn(WorkloadNode node) {
        NodeChanges had = node.changes();
        return new NodeChanges(
                labelsOff,
                cordoned && (had.cordoned || !node.unschedulable()),
                excluded && (had.excluded || !node.labels().containsKey(EXCLUDE)),
                fenced && (had.fenced || !node.hasTaint(Taint.OUT_OF_SERVICE)),
                kept && (had.kept || !node.scaleDownDisabled()));
    }

    /** The conditional merge patch that leaves the Node with just these changes. Empty if it has them. */
    public Optional<ObjectNode> patchFor(WorkloadNode node) {
        NodeChanges had = node.changes();
        NodeChanges own = ownOn(node);
        ObjectNode patch = Json.object();
        own.putLabels(node, patch);
        if (own.cordoned ? !node.unschedulable() : had.cordoned) {
            patch.withObject("/spec").put("unschedulable", own.cordoned);
        }
        if (own.fenced ? !node.hasTaint(Taint.OUT_OF_SERVICE) : had.fenced) {
            ArrayNode taints = patch.withArray("/spec/taints");
            node.taints().stream()
                    .filter(taint -> !taint.key().equals(Taint.OUT_OF_SERVICE))
                    .forEach(taint -> taints.add(taint.toJson()));
            if (own.fenced) {
                taints.add(Taint.FENCE.toJson());
            }
        }
        if (own.kept ? !node.scaleDownDisabled() : had.kept) {
            patch.withObject("/metadata/annotations").put(NO_SCALE_DOWN, own.kept ? "true" : null);
        }
        if (patch.isEmpty() && own.equals(had)) {
            return Optional.empty();
        }
        patch.withObject("/metadata")
                .put("resourceVersion", node.resourceVersion())
                .withObject("/annotations")
                .put(ANNOTATION, own.isEmpty() ? null : own.write());
        return Optional.of(patch);
    }

    private void putLabels(WorkloadNode node, ObjectNode patch) {
        for (String key : labelsOff.keySet()) {
            if (node.labels().containsKey(key)) {
                patch.withObject("/metadata/labels").putNull(key);
            }
        }
        // A label that somebody has set meanwhile stays as they set it.
        node.changes().labelsOff.forEach((key, value) -> {
            if (!labelsOff.containsKey(key) && !node.labels().containsKey(key)) {
                patch.withObject("/metadata/labels").put(key, value);
            }
        });
        if (excluded ? !node.labels().containsKey(EXCLUDE) : node.changes().excluded) {
            patch.withObject("/metadata/labels").put(EXCLUDE, excluded ? "true" : null);
        }
    }

    private String write() {
        ObjectNode json = Json.object();
        new TreeMap<>(labelsOff).forEach(json.putObject("labelsOff")::put);
        return json.put("cordoned", cordoned)
                .put("excluded", excluded)
                .put("fenced", fenced)
                .put("kept", kept)
                .toString();
    }
}
