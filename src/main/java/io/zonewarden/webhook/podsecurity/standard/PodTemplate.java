package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A Pod, or the template of a workload, as a check sees it.
 *
 * @param path where it lies in its object; empty for a Pod
 * @param containers init, ordinary and ephemeral, in that order
 * @param exemptNames containers that were left out of {@code containers}
 */
public record PodTemplate(
        List<String> path,
        JsonNode annotations,
        JsonNode spec,
        JsonNode securityContext,
        List<Container> containers,
        Set<String> exemptNames)
        implements Scope {

    private static final List<String> CONTAINER_LISTS = List.of("initContainers", "containers", "ephemeralContainers");
    private static final List<String> IN_SPEC = List.of("spec", "template");
    private static final Map<String, List<String>> PATHS = Map.of(
            "/Pod", List.of(),
            "/PodTemplate", List.of("template"),
            "/ReplicationController", IN_SPEC,
            "apps/DaemonSet", IN_SPEC,
            "apps/Deployment", IN_SPEC,
            "apps/ReplicaSet", IN_SPEC,
            "apps/StatefulSet", IN_SPEC,
            "batch/Job", IN_SPEC,
            "batch/CronJob", List.of("spec", "jobTemplate", "spec", "template"));

    public static PodTemplate ofPod(JsonNode pod) {
        return read(List.of(), pod);
    }

    /** Empty for a kind that makes no pods, and for a workload without a template. The core group is "". */
    public static Optional<PodTemplate> find(String group, String kind, JsonNode object) {
        List<String> path = PATHS.get(group + "/" + kind);
        if (path == null) {
            return Optional.empty();
        }
        JsonNode template = object;
        for (String field : path) {
            template = template.path(field);
        }
        return template.isObject() ? Optional.of(read(path, template)) : Optional.empty();
    }

    private static PodTemplate read(List<String> path, JsonNode pod) {
        JsonNode spec = pod.path("spec");
        List<Container> containers = new ArrayList<>();
        for (String list : CONTAINER_LISTS) {
            JsonNode items = spec.path(list);
            for (int i = 0; i < items.size(); i++) {
                containers.add(new Container(
                        path, list, i, items.path(i), items.path(i).path("securityContext")));
            }
        }
        JsonNode annotations = pod.path("metadata").path("annotations");
        return new PodTemplate(path, annotations, spec, spec.path("securityContext"), containers, Set.of());
    }

    public boolean isWindows() {
        return Json.text(spec.path("os"), "name").equals("windows");
    }

    /** The seccomp annotation that holds for a container: its own, else the pod's, else a missing node. */
    public JsonNode seccompAnnotation(Container container) {
        JsonNode own = annotations.path(SeccompBaseline.CONTAINER_ANNOTATION + container.name());
        return own.isMissingNode() ? annotations.path(SeccompBaseline.POD_ANNOTATION) : own;
    }

    @Override
    public List<String> pathTo(String... field) {
        List<String> full = new ArrayList<>(path);
        full.add("spec");
        Collections.addAll(full, field);
        return full;
    }

    List<String> pathToAnnotation(String key) {
        List<String> full = new ArrayList<>(path);
        Collections.addAll(full, "metadata", "annotations", key);
        return full;
    }

    boolean inUserNamespace() {
        return BooleanNode.FALSE.equals(spec.path("hostUsers"));
    }

    /** The pod, then its containers. */
    List<Scope> scopes() {
        List<Scope> scopes = new ArrayList<>(containers.size() + 1);
        scopes.add(this);
        scopes.addAll(containers);
        return scopes;
    }

    PodTemplate without(Predicate<Container> exempt) {
        Set<String> names = new HashSet<>(exemptNames);
        List<Container> kept = new ArrayList<>();
        for (Container container : containers) {
            if (exempt.test(container)) {
                names.add(container.name());
            } else {
                kept.add(container);
            }
        }
        return new PodTemplate(path, annotations, spec, securityContext, kept, names);
    }

    PodTemplate withoutPodSecurityContext() {
        return new PodTemplate(path, annotations, spec, MissingNode.getInstance(), containers, exemptNames);
    }
}
