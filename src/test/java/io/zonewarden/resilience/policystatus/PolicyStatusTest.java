package io.zonewarden.resilience.policystatus;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.policystatus.DomainState.Kind;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PolicyStatusTest {
    private static final String DRAIN = """
            apiVersion: zonewarden.io/v1alpha1
            kind: FleetPolicy
            metadata: {name: work, generation: 4}
            spec: {domains: [{name: c, drain: true, until: "2999-01-01T00:00:00Z", reason: power}]}
            """;

    private final FakeClock clock = new FakeClock();
    private final Caches caches = new Caches(clock);

    @Test
    void aFleetPolicyCountsItsOwnDrainOnly() {
        PoolObjects blocked = pool("blocked", "{}", "abc");
        PoolObjects.annotate(blocked.machines.get(2), "zonewarden.io/stay", "true");
        caches.put(yaml(DRAIN));
        Map<Cluster, List<DomainState>> selected = Stream.of(
                        pool("busy", "{}", "abcc"),
                        pool("done", "{}", "ab"),
                        pool("elsewhere", "{domains: [{name: a, drain: true}]}", "ab"),
                        blocked)
                .map(this::load)
                .collect(Collectors.toMap(ClusterContext::cluster, this::states));

        ObjectNode status = PolicyStatus.ofFleetPolicy(FleetPolicy.of(yaml(DRAIN)), selected, clock.instant())
                .toJson();

        assertThat(conditions(status)).containsExactly("Valid True Valid", "Drained False Draining");
        assertThat(status.without("conditions").toString()).isEqualTo(yaml("""
                        {observedGeneration: 4, cordoned: c, until: "2999-01-01T00:00:00Z", drain: "c: 3 left",
                         selectedClusters: 4, drainingClusters: 1, blockedClusters: 1}
                        """).toString());
    }

    @Test
    void aPlacementPolicyShowsAllThatHoldsForItsCluster() {
        PoolObjects prod = pool("prod", "{domains: [{name: a, cordoned: true, until: '2000-01-01T00:00:00Z'}]}", "ab");
        caches.put(yaml(DRAIN));
        ClusterContext context = load(prod);
        List<DomainState> states = Stream.concat(
                        states(context).stream(),
                        Stream.of(
                                new DomainState("a", Kind.BACKED_OFF, "slow", 0),
                                new DomainState("b", Kind.OUT, "dark", 0)))
                .toList();

        JsonNode status = PolicyStatus.ofPlacementPolicy(prod.policy, Optional.of(context), states, clock.instant())
                .toJson();

        assertThat(Stream.of("cordoned", "drain", "backedOff", "out").map(field -> Json.text(status, field)))
                .containsExactly("c", "c: done", "a", "b");
        assertThat(conditions(status)).containsExactly("Valid True Valid", "Drained True Drained");
        assertThat(status.at("/domains/0"))
                .isEqualTo(
                        yaml(
                                "{name: c, state: Drained, message: 'c is drained by FleetPolicy work until 2999-01-01T00:00:00Z (power)'}"));
        assertThat(Json.strings(status.path("sources")))
                .containsExactly("PlacementPolicy default/prod", "FleetPolicy work");
    }

    @Test
    void aMisspeltDomainDoesNotLookDrained() {
        PoolObjects prod = pool("prod", "{domains: [{name: cc, drain: true}]}", "abc");
        ClusterContext context = load(prod);

        assertThat(conditions(PolicyStatus.ofPlacementPolicy(
                                prod.policy, Optional.of(context), states(context), clock.instant())
                        .toJson()))
                .containsExactly("Valid False UnknownDomains");
    }

    private static PoolObjects pool(String name, String policy, String domains) {
        return new PoolObjects(Capi.LATEST, name, policy, domains);
    }

    private ClusterContext load(PoolObjects pool) {
        pool.all().forEach(caches::put);
        return caches.clusters.context(pool.key).orElseThrow();
    }

    private List<DomainState> states(ClusterContext context) {
        return DomainState.of(context, caches.clusters);
    }

    private static List<String> conditions(JsonNode status) {
        return status.path("conditions")
                .valueStream()
                .map(found ->
                        Json.text(found, "type") + " " + Json.text(found, "status") + " " + Json.text(found, "reason"))
                .toList();
    }
}
