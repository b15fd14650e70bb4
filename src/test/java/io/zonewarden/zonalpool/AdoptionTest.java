package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdoptionTest {
    private static final List<PoolDomain> DOMAINS = List.of(ZonalPools.open("a"), ZonalPools.open("b"));

    private final ZonalPool pool = new ZonalPool(ZonalPools.ofMachines("p", "clusterName: prod, replicas: 4"));
    private final ObjectNode old = Capi.LATEST.scalable("MachineDeployment", new Key("", "prod"), "p", 2);
    private final List<Child> childInB = List.of(new Child(ZonalPools.manifest(pool, "b", 2)));

    AdoptionTest() {
        old.withObject("/metadata").put("name", "old");
        old.withObject("/spec/template/spec").put("failureDomain", "a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /metadata           | {ownerReferences: [{kind: App, name: x, controller: true}]} | belongs to the App x
            /metadata           | {deletionTimestamp: now}      | is being deleted
            /metadata/labels    | {topology.cluster.x-k8s.io/owned: ""} | labels of a Cluster's topology
            /spec               | {clusterName: other}          | in another Cluster
            /spec               | {replicas: 3}                 | Set spec.replicas to 5
            /spec/template/spec | {failureDomain: null}         | one of the pool's domains, which are [a, b]
            /spec/template/spec | {failureDomain: b}            | p-b is the pool's child in b
            /spec/template/spec | {version: v1.33.0}            | spec.template.spec.version is "v1.33.0"
            /spec/template/spec/infrastructureRef   | {name: big} | infrastructureRef.name is "big" and the pool's "p"
            /spec/template/spec/bootstrap/configRef | {name: x}   | would replace its Machines
            """)
    void oneThatDoesNotFitIsRefusedWithTheReason(String at, String fields, String message) {
        assertThat(adopt(childInB, Optional.of(old)).blocker()).isEmpty();

        old.withObject(at).setAll(yaml(fields));

        assertThat(adopt(childInB, Optional.of(old)).blocker().orElseThrow().message())
                .contains(message);
    }

    @Test
    void aMistypedNameStopsANewPoolButNotOneThatRuns() {
        assertThat(adopt(List.of(), Optional.empty()).blocker().orElseThrow().message())
                .contains("old: it does not exist");
        assertThat(adopt(childInB, Optional.empty()).blocker()).isEmpty();
    }

    @Test
    void aDeploymentFitsOnlyWithTheSelectorThatThePoolWouldGiveIt() {
        ZonalPool web = new ZonalPool(ZonalPools.ofDeployments("p", "domains: [a]"));
        ObjectNode orphan = ZonalPools.manifest(web, "a", 1);
        orphan.withObject("/metadata").remove("ownerReferences");
        Map<String, Optional<JsonNode>> named = Map.of("p-a", Optional.of(orphan));
        assertThat(new Adoption(web, DOMAINS, List.of(), named).candidates()).hasSize(1);
        orphan.withObject("/metadata").remove("annotations");
        assertThat(new Adoption(web, DOMAINS, List.of(), named).candidates())
                .as("after withdraw")
                .hasSize(1);

        orphan.withObject("/spec/selector/matchLabels").put("app", "web");

        assertThat(new Adoption(web, DOMAINS, List.of(), named)
                        .blocker()
                        .orElseThrow()
                        .message())
                .contains("its selector");
    }

    private Adoption adopt(List<Child> children, Optional<JsonNode> object) {
        return new Adoption(pool, DOMAINS, children, Map.of("old", object));
    }
}
