package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ClusterOwnership;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.util.List;
import java.util.Optional;

/**
 * Deletes the children of a pool that somebody has deleted, and keeps those of one that only goes with its CRD. The
 * garbage collector cannot tell the two apart. So each child has a second owner, since an object lives while any owner
 * does: Cluster API gives a MachineDeployment its Cluster, and we give a Deployment its Namespace.
 */
final class Teardown {
    static final String FINALIZER = "zonewarden.io/children";

    private static final String FOREGROUND = "foregroundDeletion";

    /** Has clusterctl move take a pool along. It would leave behind the children of an owner that it does not take. */
    private static final String MOVE_LABEL = "clusterctl.cluster.x-k8s.io/move";

    private Teardown() {}

    /** Returns whether the pool had to be changed. */
    static boolean prepare(KubeApi api, ZonalPool pool) {
        ObjectNode wanted = ClusterOwnership.removedFrom(pool.object());
        if (!pool.finalizers().contains(FINALIZER)) {
            wanted.withArray("/metadata/finalizers").add(FINALIZER);
        }
        if (pool.keepsMachines() && !wanted.at("/metadata/labels").has(MOVE_LABEL)) {
            wanted.withObject("/metadata/labels").put(MOVE_LABEL, "");
        }
        return api.change(ZonalPool.RESOURCE, pool.object(), wanted);
    }

    /** Gives each Deployment its second owner. */
    static void protect(Children children, List<Child> found) {
        for (Child child : found) {
            if (!child.deleting()
                    && child.object()
                            .at("/metadata/ownerReferences")
                            .valueStream()
                            .noneMatch(Teardown::isNamespace)) {
                String namespace = child.key().namespace();
                JsonNode owner = children.api()
                        .get(Resource.NAMESPACES.at(Key.clusterScoped(namespace)))
                        .orElseThrow();
                ObjectNode wanted = child.object().deepCopy();
                wanted.withArray("/metadata/ownerReferences")
                        .addObject()
                        .put("apiVersion", "v1")
                        .put("kind", "Namespace")
                        .put("name", namespace)
                        .put("uid", Json.text(owner.at("/metadata/uid")));
                children.api().change(children.resource(), child.object(), wanted);
            }
        }
    }

    /**
     * Whether an update would remove the only sign that a pool's children are to go. In a foreground deletion the
     * garbage collector takes the pool out of their owners, just as it does to orphan them.
     */
    static boolean losesItsIntent(ZonalPool before, ZonalPool after) {
        return before.finalizers().contains(FOREGROUND)
                && !after.finalizers().contains(FOREGROUND)
                && after.finalizers().contains(FINALIZER);
    }

    /** @param children listed after the pool was read, so that an orphaning shows on the one or on the others */
    static void finish(KubeApi api, ZonalPool pool, Optional<Children> children) {
        boolean keep = pool.finalizers().contains("orphan") || api.isRemoved(ZonalPool.RESOURCE);
        children.ifPresent(ours -> ours.list().stream()
                .filter(child -> !child.deleting())
                .forEach(child -> {
                    if (!keep && (pool.owns(child.object()) || pool.finalizers().contains(FOREGROUND))) {
                        ours.delete(child);
                    } else {
                        release(ours, child);
                    }
                }));
        // The garbage collector has been refused its own finalizer, and may not try again for minutes.
        ObjectNode wanted = pool.object().deepCopy();
        wanted.withArray("/metadata/finalizers")
                .removeIf(name -> List.of(FINALIZER, FOREGROUND).contains(Json.text(name)));
        api.change(ZonalPool.RESOURCE, pool.object(), wanted);
    }

    private static void release(Children children, Child child) {
        ObjectNode wanted = child.object().deepCopy();
        if (wanted.at("/metadata/ownerReferences") instanceof ArrayNode owners) {
            owners.removeIf(owner -> isNamespace(owner)
                    || Json.text(owner, "uid").equals(children.pool().uid()));
        }
        children.api().change(children.resource(), child.object(), wanted);
    }

    private static boolean isNamespace(JsonNode owner) {
        return Json.text(owner, "kind").equals("Namespace");
    }
}
