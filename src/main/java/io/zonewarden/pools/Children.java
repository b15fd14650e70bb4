package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.TemplateVersions;
import io.zonewarden.json.Json;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import java.util.List;
import java.util.Optional;

/** Reads and writes one pool's children. Reads are live, and each write holds only for the version that was read. */
record Children(KubeApi api, ZonalPool pool, Resource resource) {
    private static final String FIELD_MANAGER = "zonewarden";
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
        return api.list(resource, labelled, Child::new).stream()
                .filter(child -> pool.owns(child.object()))
                .toList();
    }

    /** Whatever has the name of this domain's child, ours or not. */
    Optional<JsonNode> find(String domain) {
        return api.get(resource.at(pool.key().sibling(ChildNames.name(pool.key().name(), domain))));
    }

    /** Also creates by apply: fields set by a POST would stay when the template later drops them. */
    Child apply(Slot slot) {
        ObjectNode manifest = slot.manifest().deepCopy();
        Optional<Child> child = slot.child().map(found -> withoutRollingUpdate(found, manifest));
        ObjectNode metadata = manifest.withObject("/metadata")
                .put("resourceVersion", child.map(Child::resourceVersion).orElse(NO_VERSION));
        child.ifPresent(found -> {
            metadata.put("uid", found.uid());
            TemplateVersions.keep(found.object(), manifest);
        });
        return new Child(api.apply(resource.at(slot.key()), FIELD_MANAGER, manifest));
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

    private Child patch(Child child, ObjectNode patch) {
        return new Child(api.mergePatch(resource.at(child.key()), MergePatch.guarded(patch, child.object())));
    }
}
