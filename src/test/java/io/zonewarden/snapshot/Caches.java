package io.zonewarden.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.capi.Fleet;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.CacheTimings;
import io.zonewarden.kube.Manager;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.Policies;
import io.zonewarden.policy.PolicyResolver;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The service's caches, filled by a test in place of informers. */
public final class Caches {
    public final CachedSnapshots snapshots;

    public Caches(Clock clock) {
        Manager manager = new Manager(
                () -> {
                    throw new AssertionError("the caches made a request");
                },
                Optional.of("ours"),
                Duration.ofDays(1),
                CacheTimings.in(new Environment(Map.of())),
                new SimpleMeterRegistry());
        Fleet fleet = new Fleet(manager);
        PolicyResolver resolver = new PolicyResolver(
                manager, new Policies(manager), fleet.clusters().cache(), Mode.ASSIGN, clock);
        snapshots = new CachedSnapshots(manager, fleet, resolver, clock);
    }

    public void put(JsonNode object) {
        of(Json.text(object, "kind")).put(object);
    }

    Cache<?> of(String kind) {
        Fleet fleet = snapshots.fleet();
        return switch (kind) {
            case "Cluster" -> fleet.clusters().cache();
            case "Machine" -> fleet.machines().cache();
            case "MachineSet" -> fleet.sets().cache();
            case "MachineDeployment" -> fleet.deployments().cache();
            case "PlacementPolicy" -> snapshots.policies().policies().informer().cache();
            case "FleetPolicy" -> snapshots.policies().fleetPolicies();
            case "Namespace" -> snapshots.policies().namespaces();
            default -> snapshots.configMaps();
        };
    }
}
