package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a pool asks of its child in one domain. */
final class ChildManifest {
    static final List<String> CLUSTER_NAME_PARENTS = List.of("/spec", "/spec/template/spec");
    private static final String MEMBER_LABELS = "/spec/template/metadata/labels";
    /** Where a child's labels go. Their values keep the selectors of siblings apart. */
    static final List<String> LABELS = List.of("/metadata/labels", "/spec/selector/matchLabels", MEMBER_LABELS);

    private ChildManifest() {}

    /** For a pool that {@link PoolRules} accepts. */
    static ObjectNode of(ZonalPool pool, PoolDomain domain, Optional<Child> stored, int replicas) {
        String name = stored.map(Child::name)
                .orElseGet(() -> ChildNames.name(pool.key().name(), domain.name()));
        ObjectNode child = pool.template().deepCopy();
        ObjectNode metadata = child.withObject("/metadata").retain("labels", "annotations");
        ManagedKeys.dropAnnotations(child);
        metadata.put("namespace", pool.key().namespace()).put("name", name);
        for (String labels : LABELS) {
            child.withObject(labels)
                    .put(ChildNames.POOL, pool.key().name())
                    .put(ChildNames.DOMAIN, ChildNames.label(domain.name()));
        }
        child.withObject(pool.childKind().pinParent())
                .put(pool.childKind().pinField(), pool.keepsMachines() ? domain.name() : domain.zone());
        if (pool.keepsMachines()) {
            ManagedKeys.dropLabels(child, name);
            CLUSTER_NAME_PARENTS.forEach(parent -> child.withObject(parent).put("clusterName", pool.clusterName()));
            LABELS.forEach(labels -> child.withObject(labels).put(Names.CLUSTER_NAME, pool.clusterName()));
        }
        String hash = Text.digest(child.toString(), 16);
        ObjectNode annotations = metadata.withObjectProperty("annotations")
                .put(ChildNames.DOMAIN, domain.name())
                .put(Child.TEMPLATE_HASH, hash);
        metadata.putArray("ownerReferences").add(pool.asController());
        child.withObject("/spec").put("replicas", replicas);
        if (pool.keepsMachines()) {
            stored.ifPresent(found -> keepSelector(found.object(), child));
            Autoscaling.nameZone(annotations, domain.zone(), stored);
            if (domain.state() != PoolDomain.State.OPEN) {
                Autoscaling.of(child).ifPresent(range -> range.upTo(replicas).markOn(annotations));
            }
        }
        return child;
    }

    /** The labels that a selector looks at. */
    static Stream<String> keysOf(JsonNode selector) {
        return Stream.concat(
                selector.path("matchLabels").propertyStream().map(Map.Entry::getKey),
                selector.path("matchExpressions").valueStream().map(term -> Json.text(term, "key")));
    }

    /** Cluster API lets a selector change, but its MachineSets then lose their Machines and create others. */
    private static void keepSelector(JsonNode stored, ObjectNode wanted) {
        JsonNode selector = stored.at("/spec/selector");
        wanted.withObject("/spec").set("selector", selector.deepCopy());
        ObjectNode labels = wanted.withObject(MEMBER_LABELS);
        keysOf(selector).forEach(key -> {
            if (stored.at(MEMBER_LABELS).has(key)) {
                labels.set(key, stored.at(MEMBER_LABELS).get(key));
            } else {
                labels.remove(key);
            }
        });
    }
}
