package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Many Clusters, through a FleetPolicy of the commands' own for each selection. One that a user wrote is never changed.
 *
 * @param namespace "" for all
 */
record FleetTarget(LiveClusters live, LabelSelector selector, String namespace, Consumer<String> warnings)
        implements CordonTarget {
    private static final String OURS = "zonewarden.io/maintenance";

    @Override
    public String describe() {
        return (selector.selectsAll() ? "of all Clusters" : "of the Clusters with " + selector)
                + (namespace.isEmpty() ? "" : " in namespace " + namespace);
    }

    @Override
    public ObjectNode toJson() {
        return Json.object()
                .put("fleetPolicy", policyName())
                .put("selector", selector.toString())
                .put("namespace", namespace);
    }

    @Override
    public Selection selection() {
        return Selection.in(namespace);
    }

    @Override
    public boolean includes(Cluster cluster) {
        return selector.matches(cluster.labels());
    }

    @Override
    public List<ClusterContext> read() {
        return live.readContexts(selection(), warnings).stream()
                .filter(context -> includes(context.cluster()))
                .toList();
    }

    /** To uncordon all Clusters is to lift what was cordoned for any selection of them. */
    @Override
    public CordonEdit.Outcome write(CordonEdit edit) {
        CordonTarget.requireCrd(live.api(), FleetPolicy.RESOURCE, FleetPolicy.KIND);
        if (edit.action() != CordonEdit.Action.UNCORDON || !selectsAll()) {
            return write(edit, policyName());
        }
        boolean changed = false;
        for (FleetPolicy ours :
                live.api().list(FleetPolicy.RESOURCE, Selection.ALL.withLabels(OURS), FleetPolicy::of)) {
            changed |= write(edit, ours.name()).changed();
        }
        return new CordonEdit.Outcome(changed, Optional.empty());
    }

    private CordonEdit.Outcome write(CordonEdit edit, String name) {
        ObjectNode blank = Json.object()
                .put("apiVersion", FleetPolicy.RESOURCE.apiVersion())
                .put("kind", FleetPolicy.KIND);
        blank.putObject("metadata").put("name", name).putObject("labels").put(OURS, "true");
        blank.putObject("spec").set("clusterSelector", selector.toJson());
        if (!namespace.isEmpty()) {
            blank.withObject("/spec/namespaceSelector/matchLabels").put(FleetPolicy.NAMESPACE_NAME, namespace);
        }
        return edit.store(live.api(), FleetPolicy.RESOURCE, blank, FleetTarget::statesNothing);
    }

    private boolean selectsAll() {
        return selector.selectsAll() && namespace.isEmpty();
    }

    private String policyName() {
        return "maintenance-" + (selectsAll() ? "all" : Text.digest(namespace + "/" + selector, 8));
    }

    private static boolean statesNothing(JsonNode policy) {
        return policy.path("spec")
                .propertyStream()
                .allMatch(field -> field.getKey().endsWith("Selector")
                        || (field.getValue().isArray() && field.getValue().isEmpty()));
    }
}
