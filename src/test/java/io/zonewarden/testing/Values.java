package io.zonewarden.testing;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The values that decisions take, for tests that need no stored objects. */
public final class Values {
    public static final Settings ASSIGN = Settings.of(new Environment(Map.of("ZONEWARDEN_PLACEMENT_MODE", "Assign")));

    private Values() {}

    /** Of the whole Cluster. */
    public static BackOff backOff(String domain, Instant until, int strikes, String reason) {
        return new BackOff(domain, until, strikes, reason, BackOff.Scope.CLUSTER);
    }

    public static PlacementConstraints constraints(Cluster cluster, PlacementPolicy policy, List<BackOff> backOffs) {
        return new PlacementConstraints(cluster, policy, backOffs, Map.of(), Map.of(), Map.of(), Set.of(), Map.of());
    }

    /** As the service has stored them. */
    public static List<BackOff> backOffs(KubeApi api, Cluster cluster) {
        return api
                .get(Resource.CONFIG_MAPS.at(BackOffFormat.RECORDS.keyOf(Installation.NAMESPACE, cluster.key())))
                .flatMap(stored -> BackOffFormat.RECORDS.read(stored).about(cluster))
                .orElse(List.of())
                .stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }
}
