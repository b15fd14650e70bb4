package io.zonewarden.policy;

import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Informer;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Selection;
import java.util.List;

/** The cached PlacementPolicies of all namespaces. A Cluster's effective policy comes from {@link PolicyResolver}. */
public record Policies(Informer<PlacementPolicy> informer) {
    public Policies(Manager manager) {
        this(manager.inform(
                List.of(PlacementPolicy.RESOURCE),
                Selection.ALL,
                new Cache<>(PlacementPolicy::of, PlacementPolicy.SPEC_LIMIT)));
    }

    public PlacementPolicy of(Key cluster) {
        return informer.cache().get(cluster).orElse(PlacementPolicy.NONE);
    }

    /** For decisions that a cache's lag would spoil. */
    public static PlacementPolicy live(KubeApi api, Key cluster) {
        return api.get(PlacementPolicy.RESOURCE.at(cluster))
                .map(PlacementPolicy::of)
                .orElse(PlacementPolicy.NONE);
    }
}
