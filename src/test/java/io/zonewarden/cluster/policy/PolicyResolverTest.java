package io.zonewarden.cluster.policy;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Values;
import io.zonewarden.webhook.policies.PolicyWarnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PolicyResolverTest {
    private static final Key EU = new Key("shop", "eu");
    private static final Key US = new Key("data", "us");

    private final FakeClock clock = new FakeClock();
    private final Caches caches = new Caches(clock);
    private final PolicyResolver resolver = caches.clusters.policies();
    private final List<String> warnings = new ArrayList<>();
    private final Dump dump = new Dump(warnings::add);
    private final Set<Key> woken = new HashSet<>();

    @BeforeEach
    void createClusters() {
        for (Key key : List.of(EU, US)) {
            ObjectNode cluster =
                    key.equals(EU) ? Capi.LATEST.cluster(key, "a", "b") : Capi.LATEST.cluster(key, "a", "c");
            cluster.withObject("/metadata/labels").put("region", key.name());
            put(cluster);
        }
        resolver.listen(woken::add);
    }

    @Test
    void eachFieldComesFromTheOwnPolicyThenByPriorityThenByName() {
        put(clusterApi("z-high", "{priority: 5, rebalance: {minInterval: 1m}, domains: [{name: a, maxMachines: 7}]}"));
        put(clusterApi("b", "{mode: Audit, scaleDown: Balanced, rebalance: {enabled: true, minInterval: 2m}}"));
        put(clusterApi("a", "{mode: Assign, domains: [{name: a, weight: 3, maxMachines: 9}]}"));
        put(own("{rebalance: {enabled: false}, domains: [{name: a, weight: 2}]}"));

        PlacementPolicy policy = policyOf(EU);

        assertThat(policy.settings())
                .map(setting -> setting.field() + "=" + setting.value().asText() + " " + setting.source())
                .containsExactly(
                        "domains[a].maxMachines=7 FleetPolicy z-high",
                        "domains[a].weight=2 PlacementPolicy shop/eu",
                        "mode=Assign FleetPolicy a",
                        "rebalance.enabled=false PlacementPolicy shop/eu",
                        "rebalance.minInterval=1m FleetPolicy z-high",
                        "scaleDown=Balanced FleetPolicy b");
        assertThat(policy.domain("a")).isEqualTo(new PlacementPolicy.Domain(2, 7, false, false));
        assertThat(policy.mode()).contains(Mode.ASSIGN);
        assertThat(policy.rebalance()).isFalse();
        assertThat(policy.rebalanceInterval()).hasMinutes(1);
        assertThat(policyOf(US).rebalance()).isTrue();
    }

    @Test
    void aCordonHoldsWhileAnyPolicyAsksAndEachEndsOnTime() {
        put(clusterApi("work", "{domains: [{name: b, drain: true, until: '%s'}]}".formatted(in(60))));
        put(own("{domains: [{name: b, cordoned: true, until: '%s'}]}".formatted(in(120))));
        put(clusterApi("against", "{priority: 9, domains: [{name: b, cordoned: false, drain: false}]}"));

        assertThat(after(59)).isEmpty();
        assertThat(policyOf(EU).domain("b").drain()).isTrue();
        assertThat(after(1)).contains(EU);
        assertThat(policyOf(EU).domain("b")).isEqualTo(new PlacementPolicy.Domain(1, Integer.MAX_VALUE, true, false));
        assertThat(after(59)).isEmpty();
        assertThat(after(1)).containsExactly(EU);
        assertThat(policyOf(EU).domain("b")).isEqualTo(PlacementPolicy.Domain.UNLISTED);
    }

    @Test
    void aClusterThatLacksTheDomainIsUnaffected() {
        put(clusterApi("work", "{domains: [{name: b, drain: true}]}"));

        assertThat(policyOf(US).domains()).isEmpty();
        assertThat(policyOf(US).cordons()).isEmpty();
    }

    @Test
    void aChangeWakesThoseSelectedBeforeAndAfterButAStatusWakesNone() {
        put(clusterApi("one", "{clusterSelector: {matchLabels: {region: eu}}, mode: Audit}"));
        assertThat(woken).containsExactly(EU);
        assertThat(policyOf(US).mode()).isEmpty();

        woken.clear();
        ObjectNode moved = clusterApi("one", "{clusterSelector: {matchLabels: {region: us}}, mode: Audit}");
        put(moved);
        assertThat(woken).containsExactlyInAnyOrder(EU, US);

        woken.clear();
        put(moved.deepCopy().set("status", yaml("{selectedClusters: 1}")));
        assertThat(woken).isEmpty();
    }

    @Test
    void namespacesAreSelectedByNameUnreadAndByLabelOnceRead() {
        put(clusterApi("name", "{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}, mode: Audit}"));
        assertThat(policyOf(US).mode()).contains(Mode.AUDIT);
        assertThat(warnings).isEmpty();

        put(clusterApi("label", "{namespaceSelector: {matchLabels: {tier: gold}}, scaleDown: Balanced}"));
        assertThat(policyOf(EU).balancedScaleDown()).isFalse();
        assertThat(warnings).singleElement().asString().endsWith("not read: data, shop");

        woken.clear();
        JsonNode shop = yaml("{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}");
        resolver.namespaces().put(shop);
        dump.add(shop, "");
        assertThat(woken).containsExactly(EU);
        assertThat(policyOf(EU).balancedScaleDown()).isTrue();
    }

    @Test
    void aDenialNamesThePoliciesThatAsked() {
        put(own("{mode: Assign}"));
        put(clusterApi("caps", "{domains: [{name: a, maxMachines: 0}]}"));
        put(clusterApi("work", "{domains: [{name: b, cordoned: true}]}"));
        ClusterState state = caches.clusters.read(EU).orElseThrow();

        assertThat(new PlacementRule(
                                PlacementConstraints.of(state),
                                new SpreadGroup("workers", ""),
                                List.of(),
                                clock.instant())
                        .choose()
                        .reason())
                .startsWith("FleetPolicy caps with FleetPolicy work leaves no failure domain: a is at its cap");
    }

    @Test
    void applyingAPolicyWarnsOfWhatWillHaveNoEffect() {
        assertThat(warningsOn(own("{domains: [{name: a, cordoned: true, until: '%s'}]}".formatted(in(1)))))
                .isEmpty();
        assertThat(warningsOn(own("{domains: [{name: c}, {name: a, until: '%s'}, {name: b, drain: true, until: '%s'}]}"
                        .formatted(in(1), in(-1)))))
                .containsExactly(
                        "spec.domains[0].name: \"c\" is not a failure domain of Cluster shop/eu; use one of a, b",
                        "spec.domains[1].until: it ends only a cordon, a drain or a shift; set cordoned, drain or shift",
                        "spec.domains[2].until: " + in(-1) + " has passed, so the domain is open");
        assertThat(warningsOn(clusterApi("f", "{domains: [{name: c}, {name: d}]}")))
                .containsExactly(
                        "spec.domains[1].name: \"d\" is not a failure domain of any selected Cluster; use one of a, b, c");
        assertThat(warningsOn(clusterApi("f", "{clusterSelector: {matchLabels: {region: ue}}, domains: [{name: a}]}")))
                .containsExactly("spec: it selects no Cluster yet");
    }

    @Test
    void bothKindsHaveTheSameFields() throws IOException {
        assertThat(fieldsIn("fleetpolicies").remove(List.of("clusterSelector", "namespaceSelector", "priority")))
                .isEqualTo(fieldsIn("placementpolicies"));
    }

    private static ObjectNode fieldsIn(String plural) throws IOException {
        return (ObjectNode) yaml("%s", Files.readString(Path.of("k8s/crds", plural + ".yaml")))
                .at("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties");
    }

    private List<String> warningsOn(JsonNode policy) {
        return new PolicyWarnings(resolver, caches.clusters.clusterApi().clusters(), clock)
                .review(Reviews.create(policy).review())
                .warnings();
    }

    /** The caches and a dump must agree. */
    private PlacementPolicy policyOf(Key cluster) {
        PlacementPolicy cached = caches.clusters.context(cluster).orElseThrow().policy();
        assertThat(dump.states(Values.ASSIGN, clock.instant()))
                .filteredOn(state -> state.cluster().key().equals(cluster))
                .map(ClusterState::policy)
                .containsExactly(cached);
        return cached;
    }

    private Set<Key> after(int seconds) {
        woken.clear();
        clock.advance(Duration.ofSeconds(seconds));
        resolver.wakeWhereCordonsEnded();
        return woken;
    }

    private String in(int seconds) {
        return clock.instant().plusSeconds(seconds).toString();
    }

    private void put(JsonNode object) {
        caches.put(object);
        dump.add(object, "");
    }

    private static ObjectNode own(String spec) {
        return yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: shop, name: eu}, spec: %s}",
                spec);
    }

    private static ObjectNode clusterApi(String name, String spec) {
        return yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: FleetPolicy, metadata: {name: %s}, spec: %s}", name, spec);
    }
}
