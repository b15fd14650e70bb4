package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.TemplateVersions;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads and writes one pool's children. Reads are live, and each write holds only for the version that was read. */
record Children(KubeApi api, ZonalPool pool, Resource resource) {
    static final String FIELD_MANAGER = "zonewarden";
    /** No object ever has it, so an apply that carries it can create, and can never take over. */
    private static final String NO_VERSION = "1";

    /** The template's version may be wrong, or no longer served. */
    static Optional<Children> inAnyVersion(KubeApi api, ZonalPool pool) {
        return api.firstServed(pool.childKind().versions()).map(served -> new Children(api, pool, served));
    }

    static Optional<String> otherCluster(KubeApi api, ZonalPool pool) {
        return pool.keepsMachines()
                ? inAnyVersion(api, pool).map(Children::list).flatMap(pool::otherCluster)
                : Optional.empty();
    }

    List<Child> list() {
        Selection labelled = Selection.in(pool.key().namespace()).withLabels(pool.selector());
        List<Child> own = new ArrayList<>();
        api.forEach(resource, labelled, object -> {
            if (pool.owns(object) || pool.hasLost(object)) {
                own.add(new Child(object));
            }
        });
        return own;
    }

    /** Whatever has this name, ours or not. */
    Optional<JsonNode> find(String name) {
        return api.get(resource.at(pool.key().sibling(name)));
    }

    /** The MachineSets that carry the name of one of these children. */
    <T> List<T> machineSets(List<Child> children, Function<JsonNode, T> projection) {
        if (children.isEmpty()) {
            return List.of();
        }
        String named = children.stream()
                .map(Child::name)
                .collect(Collectors.joining(",", Names.DEPLOYMENT_NAME + " in (", ")"));
        return api.list(
                new Resource(resource.group(), resource.version(), "machinesets"),
                Selection.in(pool.key().namespace()).withLabels(named),
                projection);
    }

    /** Also creates by apply: fields set by a POST would stay when the template later drops them. */
    Child apply(DomainShare share) {
        ObjectNode manifest = share.manifest().deepCopy();
        Optional<Child> child = share.child().map(found -> withoutRollingUpdate(found, manifest));
        ObjectNode metadata = manifest.withObject("/metadata")
                .put("resourceVersion", child.map(Child::resourceVersion).orElse(NO_VERSION));
        child.ifPresent(found -> {
            metadata.put("uid", found.uid());
            TemplateVersions.keep(found.object(), manifest);
        });
        return new Child(api.apply(resource.at(share.key()), FIELD_MANAGER, manifest));
    }

    Child scale(Child child, int replicas) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").put("replicas", replicas);
        return patch(child, patch);
    }

    void delete(Child child) {
        api.delete(resource.at(child.key()), child.uid(), child.resourceVersion());
    }

    /** An apply cannot remove the defaulted {@code rollingUpdate}, beside which a Deployment refuses Recreate. */
    private Child withoutRollingUpdate(Child child, JsonNode manifest) {
        if (!Json.text(manifest.at("/spec/strategy/type")).equals("Recreate")
                || !Json.isSet(child.object().at("/spec/strategy/rollingUpdate"))) {
            return child;
        }
        ObjectNode patch = Json.object();
        patch.withObject("/spec/strategy").put("type", "Recreate").putNull("rollingUpdate");
        return patch(child, patch);
    }

    Child patch(Child child, ObjectNode patch) {
        return new Child(api.mergePatch(resource.at(child.key()), MergePatch.guarded(patch, child.object())));
    }
}
