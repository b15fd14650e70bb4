package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.json.Json;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | /template                    | {apiVersion: cluster.x-k8s.io/v1beta2} | spec.template.apiVersion: for a Deployment, use apps/v1
            false | /template/spec               | {replicas: 2}         | spec.template.spec.replicas: remove it
            false | /template/spec               | {selector: app=web}   | spec.template.spec.selector: must be a map
            false | /template/spec               | {template: null}      | spec.template.spec.template.spec: is required
            false | /template/spec/template      | {metadata: {labels: []}} | template.metadata.labels: must be a map
            false | /template/spec/template/spec | {nodeSelector: {topology.kubernetes.io/zone: a}} | zone: remove it
            false | ''                           | {domains: [a, rack 1]} | spec.domains[1]: must be a value of the Node label
            false | ''                           | {clusterName: null}   | spec.clusterName: name a Cluster, or list
            true  | ''                           | {clusterName: null, domains: [a]} | name the Machines' Cluster
            true  | ''                           | {clusterName: a/b}    | must be the name of a Cluster
            true  | /template/spec               | {clusterName: other}  | spec.template.spec.clusterName: remove it, or make it prod
            true  | /template/spec/template/spec | {failureDomain: a}    | failureDomain: remove it
            false | ''                           | {followControlPlaneVersion: true} | only Machines have a version
            true  | /template/metadata/annotations | {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"} | set both
            """)
    void aFaultNamesItsFieldAndRemedyAndStopsThePool(boolean machines, String at, String fields, String message) {
        ObjectNode pool = machines
                ? ZonalPools.ofMachines("p", "clusterName: prod")
                : ZonalPools.ofDeployments("p", "clusterName: prod");
        assertThat(PoolRules.faults(new ZonalPool(pool))).isEmpty();

        pool.withObject("/spec" + at).setAll(yaml(fields));

        Blocker blocker =
                Blocker.toAnyChange(new ZonalPool(pool), Optional.empty()).orElseThrow();
        assertThat(blocker.reason()).isEqualTo("InvalidSpec");
        assertThat(blocker.message()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | clusterName: prod               |                                          | ClusterNotFound
            true  | clusterName: prod, domains: [a] |                                          | ClusterNotFound
            false | clusterName: prod, domains: [a] |                                          |
            false | clusterName: prod               | {}                                       | NoDomains
            true  | clusterName: prod, domains: [a] | {}                                       |
            true  | clusterName: prod, domains: [a] | {spec: {paused: true}}                   | Paused
            false | clusterName: prod, domains: [a] | {spec: {paused: true}}                   |
            true  | clusterName: prod, domains: [a] | {metadata: {deletionTimestamp: earlier}} | ClusterDeleting
            """)
    void aPoolWaitsForItsCluster(boolean machines, String spec, String cluster, String reason) {
        ZonalPool pool =
                new ZonalPool(machines ? ZonalPools.ofMachines("p", spec) : ZonalPools.ofDeployments("p", spec));

        assertThat(Blocker.toAnyChange(pool, Optional.ofNullable(cluster).map(text -> Cluster.of(yaml(text))))
                        .map(Blocker::reason))
                .isEqualTo(Optional.ofNullable(reason));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "deployment.kubernetes.io/revision",
                "machinedeployment.clusters.x-k8s.io/revision",
                "cluster.x-k8s.io/conversion-data",
                "kubectl.kubernetes.io/last-applied-configuration"
            })
    void aPastedAnnotationThatAnotherControllerWritesIsDropped(String annotation) {
        ObjectNode pool = ZonalPools.ofDeployments("p", "domains: [a]");
        ObjectNode clean = ZonalPools.manifest(new ZonalPool(pool), "a", 1);

        pool.withObject("/spec/template/metadata/annotations").put(annotation, "7");

        assertThat(ZonalPools.manifest(new ZonalPool(pool), "a", 1)).isEqualTo(clean);
    }

    @Test
    void aPastedObjectLosesItsOwnIdentityWithAWarning() {
        ObjectNode object = ZonalPools.ofDeployments("p", "domains: [a]");
        object.withObject("/spec/template")
                .set("metadata", yaml("{name: web, finalizers: [x], creationTimestamp: null, labels: null}"));
        ZonalPool pool = new ZonalPool(object);

        assertThat(PoolRules.warnings(pool)).hasSize(2).first().asString().contains("metadata.name is ignored");
        assertThat(ZonalPools.manifest(pool, "a", 1).path("metadata").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("name", "namespace", "labels", "annotations", "ownerReferences");
    }

    @Test
    void aPastedListOfDomainsIsPointedToTheSpec() {
        ObjectNode object = Json.object();
        object.withObject("/spec/template/spec/template/metadata/annotations").put(Marks.DOMAINS, "a");
        assertThat(PoolRules.warnings(new ZonalPool(object)))
                .singleElement()
                .asString()
                .contains("spec.domains");

        object.withArray("/spec/domains").add("a");
        assertThat(PoolRules.warnings(new ZonalPool(object))).isEmpty();
    }
}
