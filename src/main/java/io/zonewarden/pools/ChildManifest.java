package io.zonewarden.pools;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Names;
import io.zonewarden.text.Text;
import java.util.List;

/** What a pool asks of its child in one domain. */
final class ChildManifest {
    static final List<String> CLUSTER_NAME_PARENTS = List.of("/spec", "/spec/template/spec");
    /** Where a child's labels go. Their values keep the selectors of siblings apart. */
    static final List<String> LABELS =
            List.of("/metadata/labels", "/spec/selector/matchLabels", "/spec/template/metadata/labels");

    /** A pasted object brings these along. Their owners rewrite them, and we would write them back without end. */
    private static final List<String> OTHERS_ANNOTATIONS = List.of(
            "deployment.kubernetes.io/revision",
            "machinedeployment.clusters.x-k8s.io/revision",
            "cluster.x-k8s.io/conversion-data",
            "kubectl.kubernetes.io/last-applied-configuration");

    private ChildManifest() {}

    /** For a pool that {@link PoolRules} accepts. */
    static ObjectNode of(ZonalPool pool, String domain, int replicas) {
        ObjectNode child = pool.template().deepCopy();
        ObjectNode metadata = child.withObject("/metadata").retain("labels", "annotations");
        if (metadata.get("annotations") instanceof ObjectNode annotations
                && annotations.remove(OTHERS_ANNOTATIONS).isEmpty()) {
            metadata.remove("annotations");
        }
        metadata.put("namespace", pool.key().namespace())
                .put("name", ChildNames.name(pool.key().name(), domain));
        for (String labels : LABELS) {
            child.withObject(labels)
                    .put(ChildNames.POOL, pool.key().name())
                    .put(ChildNames.DOMAIN, ChildNames.label(domain));
        }
        child.withObject(pool.childKind().pinParent()).put(pool.childKind().pinField(), domain);
        if (pool.keepsMachines()) {
            CLUSTER_NAME_PARENTS.forEach(parent -> child.withObject(parent).put("clusterName", pool.clusterName()));
            LABELS.forEach(labels -> child.withObject(labels).put(Names.CLUSTER_NAME, pool.clusterName()));
        }
        String hash = Text.digest(child.toString(), 16);
        metadata.withObjectProperty("annotations")
                .put(ChildNames.DOMAIN, domain)
                .put(Child.TEMPLATE_HASH, hash);
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", ZonalPool.RESOURCE.apiVersion())
                .put("kind", ZonalPool.KIND)
                .put("name", pool.key().name())
                .put("uid", pool.uid())
                .put("controller", true)
                .put("blockOwnerDeletion", true);
        child.withObject("/spec").put("replicas", replicas);
        return child;
    }
}
