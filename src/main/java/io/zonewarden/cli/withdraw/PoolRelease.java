package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.withdraw.Editor.Kind;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes the ZonalPools' children stand alone, so that they run on when the pools and their CRD are deleted. */
final class PoolRelease {
    private static final Resource POOLS = new Resource("zonewarden.io", "v1alpha1", "zonalpools");
    private static final Kind DEPLOYMENTS = new Kind("Deployment", Resource.DEPLOYMENTS);
    private static final Kind REPLICA_SETS = new Kind("ReplicaSet", Resource.REPLICA_SETS);
    private static final List<String> AUTOSCALER_RANGE = List.of(Names.AUTOSCALER_MIN, Names.AUTOSCALER_MAX);

    private static final int CONTROLLER_POLLS = 60;
    private static final int POLL_MILLIS = 500;

    private final KubeApi api;
    private final Editor editor;
    private final Map<String, JsonNode> poolsByUid = new HashMap<>();
    private final Map<Key, Map<String, Integer>> childSizes = new TreeMap<>();

    PoolRelease(KubeApi api, Editor editor) {
        this.api = api;
        this.editor = editor;
    }

    void releaseChildren() {
        int failures = editor.failures();
        editor.attempt(() ->
                api.forEach(POOLS, Selection.ALL, pool -> poolsByUid.put(Json.text(pool.at("/metadata/uid")), pool)));
        if (editor.failures() > failures) {
            return;
        }
        Edit release = ((Edit) this::disown).and(MarkRemoval::offChild);
        // Not by label: a child that has lost it would be deleted with its pool.
        editor.served("MachineDeployment", Kinds.MACHINE_DEPLOYMENTS)
                .ifPresent(kind -> editor.editAll(kind, Selection.ALL, any -> true, release));
        editor.editAll(DEPLOYMENTS, Selection.ALL, any -> true, release);
        childSizes.forEach((pool, sizes) -> editor.consequence(describe(pool, sizes)));
        if (editor.failures() == failures) {
            removeFinalizers();
        }
    }

    /** After the children, whose controllers would copy the marks again. */
    void cleanSets() {
        editor.attempt(this::awaitDeploymentController);
        editor.served("MachineSet", Kinds.MACHINE_SETS)
                .ifPresent(kind -> editor.editAll(kind, Selection.ALL, any -> true, MarkRemoval::offChild));
        editor.editAll(REPLICA_SETS, Selection.ALL.withLabels(MarkRemoval.POOL), any -> true, MarkRemoval::offChild);
    }

    void removeFinalizers() {
        editor.served("ZonalPool", List.of(POOLS))
                .ifPresent(kind -> editor.editAll(kind, Selection.ALL, any -> true, MarkRemoval::offPool));
    }

    /** Until it has seen our edits, it would copy the annotations back from its cache. One that is down is not waited out. */
    private void awaitDeploymentController() {
        for (int poll = 0; poll < CONTROLLER_POLLS; poll++) {
            if (!api.list(DEPLOYMENTS.resource(), Selection.ALL.withLabels(MarkRemoval.POOL), PoolRelease::isUnobserved)
                    .contains(true)) {
                return;
            }
            Threads.sleep(POLL_MILLIS);
        }
    }

    private static boolean isUnobserved(JsonNode deployment) {
        return deployment.at("/status/observedGeneration").asLong(Long.MAX_VALUE)
                < deployment.at("/metadata/generation").asLong();
    }

    private List<String> disown(ObjectNode child) {
        Optional<JsonNode> owner = child.at("/metadata/ownerReferences")
                .valueStream()
                .filter(reference -> Json.text(reference, "kind").equals("ZonalPool")
                        && Json.text(reference, "apiVersion").startsWith(POOLS.group() + "/"))
                .findFirst();
        // The second owner of a Deployment, which may have outlived the first.
        List<String> done = new ArrayList<>();
        if ((owner.isPresent() || child.at("/metadata/labels").has(MarkRemoval.POOL))
                && child.at("/metadata/ownerReferences")
                        .findValuesAsText("kind")
                        .contains("Namespace")) {
            child.withArray("/metadata/ownerReferences")
                    .removeIf(reference -> Json.text(reference, "kind").equals("Namespace"));
            done.add("remove the owner reference to its Namespace");
        }
        if (owner.isEmpty()) {
            return done;
        }
        child.withArray("/metadata/ownerReferences").removeIf(owner.get()::equals);
        Key key = Key.of(child);
        childSizes
                .computeIfAbsent(key.sibling(Json.text(owner.get(), "name")), first -> new TreeMap<>())
                .put(key.name(), child.at("/spec/replicas").asInt(1));
        done.add("remove the owner reference to its ZonalPool");
        JsonNode pool = poolsByUid.get(Json.text(owner.get(), "uid"));
        if (pool != null && restoreRange(child, pool.at("/spec/template/metadata/annotations"))) {
            done.add("restore cluster-autoscaler's range");
        }
        return done;
    }

    /** A pool caps the range of a child whose domain is not open, and nobody would lift that cap. */
    private static boolean restoreRange(ObjectNode child, JsonNode template) {
        boolean capped = AUTOSCALER_RANGE.stream().allMatch(template::has)
                && AUTOSCALER_RANGE.stream()
                        .anyMatch(name -> !template.get(name)
                                .equals(child.at("/metadata/annotations").path(name)));
        if (capped) {
            AUTOSCALER_RANGE.forEach(
                    name -> child.withObject("/metadata/annotations").set(name, template.get(name)));
        }
        return capped;
    }

    private static String describe(Key pool, Map<String, Integer> sizes) {
        List<String> children = new ArrayList<>();
        sizes.forEach((name, replicas) -> children.add(name + " (" + replicas + ")"));
        return "ZonalPool " + pool
                + ": its children run on at their present sizes, whether or not the pool is deleted: "
                + Text.list(children) + ". Scale or delete them yourself from now on.";
    }
}
