package io.zonewarden.pools;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Resource;
import io.zonewarden.testing.Capi;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pools of MachineDeployments, on Cluster API's CRDs. */
class MachineDeploymentPoolsIT extends PoolScenarios {
    private static final Resource CHILDREN = Capi.LATEST.resource("machinedeployments");
    private static final Resource CLUSTERS = Capi.LATEST.resource("clusters");

    @Override
    Capi capi() {
        return Capi.LATEST;
    }

    /** So that these tests pass on events alone. */
    @Override
    String resyncPeriod() {
        return "1h";
    }

    @Test
    void theWorkersExampleFollowsItsClusterAndPolicy() {
        bench.kubectl("apply -f k8s/examples/workers-per-zone.yaml");
        bench.awaitState("prod-workers", "ClusterNotFound");

        JsonNode cluster = bench.create(capi().cluster(bench.key("prod"), "a", "b", "c!"));
        bench.awaitSpread(CHILDREN, "prod-workers-a=2 prod-workers-b=2 prod-workers-c=2");
        assertThat(bench.each(CHILDREN, "/spec/template/spec/failureDomain")).containsExactly("a", "b", "c");
        assertThat(bench.each(ZonalPool.RESOURCE, "/metadata/ownerReferences/0/uid"))
                .containsExactly(Cluster.of(cluster).uid());

        bench.create(yaml("""
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {name: prod}
                spec: {domains: [{name: c, weight: 4}]}
                """));
        bench.awaitSpread(CHILDREN, "prod-workers-a=1 prod-workers-b=1 prod-workers-c=4");
    }

    @Test
    void aRemovedDomainGoesOnlyOnceTheOthersAreAvailable() {
        JsonNode cluster = pool("a", "b", "c");
        bench.awaitSpread(CHILDREN, "p-a=2 p-b=2 p-c=2");
        List.of("p-a", "p-b", "p-c").forEach(child -> bench.makeAvailable(CHILDREN, child));

        publish(cluster, "a", "b");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3 p-c=2");
        bench.makeAvailable(CHILDREN, "p-a");
        bench.awaitState("p", "Waiting for p-b to be available before deleting p-c");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3 p-c=2");

        bench.makeAvailable(CHILDREN, "p-b");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3");
        eventually(() -> assertThat(bench.each(Resource.EVENTS, "/reason")).contains("RemovingDomain"));
    }

    @Test
    void aClusterWithoutDomainsOrPausedOrDeletingChangesNothing() {
        JsonNode cluster = pool("a", "b");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3");
        List.of("p-a", "p-b").forEach(child -> bench.makeAvailable(CHILDREN, child));

        Capi.patchStatus(bench.api(), cluster, yaml("{phase: Provisioned, failureDomains: null}"));
        bench.awaitState("p", "NoDomains");
        bench.patch(CLUSTERS, "prod", "{metadata: {finalizers: [example.com/hold]}, spec: {paused: true}}");
        publish(cluster, "a");
        bench.awaitState("p", "Paused");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3");

        bench.kubectl("delete cluster prod --wait=false");
        bench.patch(CLUSTERS, "prod", "{spec: {paused: false}}");
        bench.kubectl("delete machinedeployment p-a");
        bench.awaitState("p", "ClusterDeleting");
        eventually(() ->
                assertThat(bench.each(ZonalPool.RESOURCE, "/status/spread")).containsExactly("b=3/3"));
        bench.awaitSpread(CHILDREN, "p-b=3");
    }

    @Test
    void aMistypedClusterCanBeCorrectedButMachinesNeverMoveToAnother() {
        String owner =
                Cluster.of(bench.create(capi().cluster(bench.key("prod"), "a"))).uid();
        bench.create(capi().cluster(bench.key("other"), "a"));
        bench.create(Pools.ofMachines("p", "clusterName: prdo"));
        bench.patch(ZonalPool.RESOURCE, "p", "{spec: {clusterName: prod}}");
        bench.awaitState("p", "Reconciled");

        assertThatThrownBy(() -> bench.patch(ZonalPool.RESOURCE, "p", "{spec: {clusterName: other}}"))
                .hasMessageContaining("are in the Cluster prod, and cannot move");

        // As if the name had changed while the first child was being created.
        bench.patch(CHILDREN, "p-a", "{spec: {clusterName: other}}");
        bench.kubectl("scale zonalpool p --replicas=5");
        bench.awaitState("p", "ClusterChanged");
        bench.awaitSpread(CHILDREN, "p-a=3");
        assertThat(bench.each(ZonalPool.RESOURCE, "/metadata/ownerReferences/0/uid"))
                .containsExactly(owner);

        bench.patch(ZonalPool.RESOURCE, "p", "{spec: {clusterName: other}}");
        bench.awaitSpread(CHILDREN, "p-a=5");
    }

    @Test
    void oddDomainsGetChildren() {
        String[] domains = {"Rack 1", "rack-1", "x".repeat(255) + "1", "x".repeat(255) + "2", "区"};
        pool(domains);

        bench.awaitState("p", "Reconciled");
        assertThat(bench.each(CHILDREN, "/spec/template/spec/failureDomain")).containsExactlyInAnyOrder(domains);
    }

    @Test
    void anAutoscaledChildKeepsItsReplicasThroughScalingAndRolling() {
        pool("a", "b");
        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3");
        bench.kubectl("annotate machinedeployment p-a " + Autoscaling.MIN + "=1 " + Autoscaling.MAX + "=9");
        bench.kubectl("scale machinedeployment p-a --replicas=7");

        bench.kubectl("scale zonalpool p --replicas=2");
        bench.patchTemplate("p", "{template: {spec: {version: v1.35.0}}}");

        eventually(() ->
                assertThat(bench.each(CHILDREN, "/spec/template/spec/version")).containsOnly("v1.35.0"));
        bench.awaitSpread(CHILDREN, "p-a=7 p-b=1");
    }

    @Test
    void deletingThePoolDeletesChildrenThatTheClusterAlsoOwnsButNotWhilePaused() {
        ownedByClusterToo();
        bench.patch(CLUSTERS, "prod", "{spec: {paused: true}}");

        bench.kubectl("delete zonalpool p --wait=false");
        bench.awaitState("p", "Paused");
        bench.awaitSpread(CHILDREN, "p-a=6");

        bench.patch(CLUSTERS, "prod", "{spec: {paused: false}}");
        bench.awaitSpread(CHILDREN, "");
        eventually(() -> assertThat(bench.list(ZonalPool.RESOURCE)).isEmpty());
    }

    @Test
    void anOrphaningDeleteKeepsTheChildren() {
        ownedByClusterToo();

        bench.kubectl("delete zonalpool p --cascade=orphan");

        bench.awaitSpread(CHILDREN, "p-a=6");
        assertThat(bench.get(CHILDREN, "p-a").at("/metadata/ownerReferences").findValuesAsText("kind"))
                .containsExactly("Cluster");
    }

    /** As Cluster API's MachineDeployment controller does. */
    private void ownedByClusterToo() {
        String uid = Cluster.of(pool("a")).uid();
        bench.awaitSpread(CHILDREN, "p-a=6");
        ObjectNode patch = Json.object();
        patch.withArray("/metadata/ownerReferences")
                .add(bench.get(CHILDREN, "p-a").at("/metadata/ownerReferences/0"))
                .add(yaml("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod, uid: '%s'}", uid));
        bench.api().mergePatch(CHILDREN.at(bench.key("p-a")), patch);
    }

    /** Returns the pool's Cluster. */
    private JsonNode pool(String... domains) {
        JsonNode cluster = bench.create(capi().cluster(bench.key("prod"), domains));
        bench.create(Pools.ofMachines("p", "clusterName: prod, replicas: 6"));
        return cluster;
    }

    private void publish(JsonNode cluster, String... domains) {
        Capi.patchStatus(bench.api(), cluster, Json.object().set("failureDomains", capi().domains(domains)));
    }
}
