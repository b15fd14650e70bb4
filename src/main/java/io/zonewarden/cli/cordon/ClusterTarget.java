package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Selection;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** One Cluster, through its PlacementPolicy. */
record ClusterTarget(LiveClusters live, Key key, Consumer<String> warnings) implements CordonTarget {
    @Override
    public String describe() {
        return "of Cluster " + key;
    }

    @Override
    public ObjectNode toJson() {
        return Json.object().put("namespace", key.namespace()).put("cluster", key.name());
    }

    @Override
    public Selection selection() {
        return Selection.in(key.namespace());
    }

    @Override
    public boolean includes(Cluster cluster) {
        return cluster.key().equals(key);
    }

    @Override
    public List<ClusterContext> read() {
        Cluster cluster = live.cluster(key)
                .orElseThrow(() -> new CommandFailure("no Cluster " + key + "; check its name, -n and --context"));
        Instant now = live.clock().instant();
        return List.of(new ClusterContext(cluster, policyOf(cluster, now), live.settings(), ClusterRecords.NONE, now));
    }

    @Override
    public CordonEdit.Outcome write(CordonEdit edit) {
        CordonTarget.requireCrd(live.api(), PlacementPolicy.RESOURCE, "PlacementPolicy");
        ObjectNode blank = Json.object()
                .put("apiVersion", PlacementPolicy.RESOURCE.apiVersion())
                .put("kind", "PlacementPolicy");
        blank.putObject("metadata").put("namespace", key.namespace()).put("name", key.name());
        return edit.store(live.api(), PlacementPolicy.RESOURCE, blank, policy -> false);
    }

    /** The owner of one namespace may not be allowed to read FleetPolicies. */
    private PlacementPolicy policyOf(Cluster cluster, Instant now) {
        try {
            return PolicyResolver.live(live.api(), cluster, now);
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            PlacementPolicy own = PolicyResolver.liveOwn(live.api(), key).with(List.of(), now);
            warnings.accept("FleetPolicies are left out, as you may not list them");
            return own;
        }
    }
}
