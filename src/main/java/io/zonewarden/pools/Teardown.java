package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.KubeApi;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Deletes a deleted pool's MachineDeployments. The garbage collector does not: Cluster API makes the Cluster their
 * second owner, and an object lives while any owner does.
 */
final class Teardown {
    static final String FINALIZER = "zonewarden.io/children";

    private Teardown() {}

    /** Returns the pool if it had to be given the finalizer. */
    static Optional<JsonNode> prepare(KubeApi api, ZonalPool pool) {
        return pool.finalizers().contains(FINALIZER)
                ? Optional.empty()
                : Optional.of(
                        setFinalizers(api, pool, Stream.concat(pool.finalizers().stream(), Stream.of(FINALIZER))));
    }

    /** @param children listed after the pool was read, so that an orphaning shows on the one or on the others */
    static void finish(KubeApi api, ZonalPool pool, Optional<Children> children) {
        if (!pool.finalizers().contains("orphan")) {
            children.ifPresent(ours ->
                    ours.list().stream().filter(child -> !child.deleting()).forEach(ours::delete));
        }
        setFinalizers(api, pool, pool.finalizers().stream().filter(name -> !name.equals(FINALIZER)));
    }

    private static JsonNode setFinalizers(KubeApi api, ZonalPool pool, Stream<String> finalizers) {
        ObjectNode patch = Json.object();
        finalizers.forEach(patch.withArray("/metadata/finalizers")::add);
        return api.mergePatch(ZonalPool.RESOURCE.at(pool.key()), MergePatch.guarded(patch, pool.object()));
    }
}
