package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.CacheTimings;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Json;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The service's caches, filled by a test in place of informers. */
public final class Caches {
    public final CachedClusters snapshots;

    public Caches(Clock clock) {
        Manager manager = new Manager(
                () -> {
                    throw new AssertionError("the caches made a request");
                },
                Optional.of("ours"),
                Duration.ofDays(1),
                CacheTimings.in(new Environment(Map.of())),
                new SimpleMeterRegistry());
        ClusterApiCache clusterApi = new ClusterApiCache(manager);
        PolicyResolver resolver =
                new PolicyResolver(manager, clusterApi.clusters().cache(), Mode.ASSIGN, clock);
        snapshots = new CachedClusters(manager, clusterApi, resolver, clock);
    }

    public void put(JsonNode object) {
        of(Json.text(object, "kind")).put(object);
    }

    Cache<?> of(String kind) {
        ClusterApiCache clusterApi = snapshots.clusterApi();
        return switch (kind) {
            case "Cluster" -> clusterApi.clusters().cache();
            case "Machine" -> clusterApi.machines().cache();
            case "MachineSet" -> clusterApi.sets().cache();
            case "MachineDeployment" -> clusterApi.deployments().cache();
            case "PlacementPolicy" -> snapshots.policies().placementPolicies();
            case "FleetPolicy" -> snapshots.policies().fleetPolicies();
            case "Namespace" -> snapshots.policies().namespaces();
            default -> snapshots.configMaps();
        };
    }
}
