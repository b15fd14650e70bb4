package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Resource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Defaults and cordons for the Clusters that it selects. */
public record FleetPolicy(JsonNode object, LabelSelector clusters, LabelSelector namespaces) {
    public static final String KIND = "FleetPolicy";
    public static final Resource RESOURCE = new Resource("zonewarden.io", "v1alpha1", "fleetpolicies");
    /** The API server gives every namespace this label. */
    public static final String NAMESPACE_NAME = "kubernetes.io/metadata.name";

    static final Comparator<FleetPolicy> WINNER_FIRST = Comparator.<FleetPolicy>comparingInt(
                    policy -> policy.spec().path("priority").asInt())
            .reversed()
            .thenComparing(FleetPolicy::name);

    public static FleetPolicy of(JsonNode object) {
        JsonNode spec = object.path("spec");
        return new FleetPolicy(
                Json.keeping(object, "spec", "status"),
                LabelSelector.of(spec.path("clusterSelector")),
                LabelSelector.of(spec.path("namespaceSelector")));
    }

    public String name() {
        return Key.of(object).name();
    }

    public PolicySource source() {
        return new PolicySource(KIND + " " + name(), spec());
    }

    /** Whether it selects by more than a namespace's name, so that the Namespace must be read. */
    boolean needsNamespace() {
        return namespaces.requirements().stream()
                .anyMatch(requirement -> !requirement.key().equals(NAMESPACE_NAME));
    }

    boolean selects(Cluster cluster, Map<String, String> namespaceLabels) {
        Map<String, String> labels = new HashMap<>(namespaceLabels);
        labels.put(NAMESPACE_NAME, cluster.key().namespace());
        return clusters.matches(cluster.labels()) && namespaces.matches(labels);
    }

    /** Less the domains that the Cluster does not publish. */
    PolicySource sourceFor(Cluster cluster) {
        List<String> published = cluster.domainNames();
        ObjectNode spec = Json.object();
        spec().properties().forEach(field -> spec.set(field.getKey(), field.getValue()));
        spec().path("domains")
                .valueStream()
                .filter(entry -> published.contains(Json.text(entry, "name")))
                .forEach(spec.putArray("domains")::add);
        return new PolicySource(source().name(), spec);
    }

    private JsonNode spec() {
        return object.path("spec");
    }
}
