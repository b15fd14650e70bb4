package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.VanishedDomain;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.SmallCrds;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Pools of MachineDeployments, on Cluster API's CRDs. */
@Tag("slow")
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

        bench.create(capi().cluster(bench.key("prod"), "a", "b", "c!"));
        bench.awaitSpread(CHILDREN, "prod-workers-a=2 prod-workers-b=2 prod-workers-c=2");
        assertThat(bench.each(CHILDREN, "/spec/template/spec/failureDomain")).containsExactly("a", "b", "c");
        assertThat(bench.each(ZonalPool.RESOURCE, "/metadata/ownerReferences/0/uid"))
                .containsExactly("");
        assertThat(bench.get(ZonalPool.RESOURCE, "prod-workers")
                        .at("/metadata/labels")
                        .has("clusterctl.cluster.x-k8s.io/move"))
                .isTrue();

        bench.create(yaml("""
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {name: prod}
                spec: {domains: [{name: c, weight: 4}]}
                """));
        bench.awaitSpread(CHILDREN, "prod-workers-a=1 prod-workers-b=1 prod-workers-c=4");
    }

    @Test
    void aDomainThatVanishesKeepsItsChildAndGetsNoMoreMachines() {
        JsonNode cluster = pool("a", "b", "c");
        bench.awaitSpread(CHILDREN, "p-a=2 p-b=2 p-c=2");

        publish(cluster, "a", "b");
        bench.awaitState("p", "DomainVanished");
        bench.kubectl("scale zonalpool p --replicas=8");

        bench.awaitSpread(CHILDREN, "p-a=3 p-b=3 p-c=2");

        bench.kubectl("scale zonalpool p --replicas=3");
        bench.awaitSpread(CHILDREN, "p-a=1 p-b=1 p-c=1");
        assertThat(bench.each(ZonalPool.RESOURCE, "/status/domains/2/vanishedSince")
                        .get(0))
                .isNotEmpty();
    }

    @Test
    void theClustersRecordOfAVanishedDomainComesAndGoes() {
        JsonNode cluster = bench.create(capi().cluster(bench.key("prod"), "a", "b"));
        bench.create(Capi.in("b", capi().machine(bench.key("prod"), "m")));
        Resource.Target record =
                Resource.CONFIG_MAPS.at(VanishedDomain.RECORDS.keyOf(Installation.NAMESPACE, bench.key("prod")));

        eventually(() -> assertThat(bench.service().metric("zonewarden_machines", "namespace=" + bench.namespace()))
                .isEqualTo(1));
        publish(cluster, "a");
        eventually(() -> assertThat(bench.each(Resource.EVENTS, "/reason")).contains("DomainVanished"));
        assertThat(bench.api().get(record)).isPresent();

        publish(cluster, "a", "b");
        eventually(() -> assertThat(bench.api().get(record)).isEmpty());
    }

    @Test
    void aPoolIsNotTornDownUntilTheRepairOfARunawayHasReachedItsMachineSet() {
        pool("a");
        bench.awaitState("p", "Reconciled");
        bench.kubectl("annotate zonalpool p cluster.x-k8s.io/paused=");
        bench.awaitState("p", "Paused");
        String labels = "{cluster.x-k8s.io/deployment-name: old, topology.cluster.x-k8s.io/owned: ''}";
        String spec =
                "{spec: {selector: {matchLabels: %s}, template: {metadata: {labels: %s}}}}".formatted(labels, labels);
        bench.patch(CHILDREN, "p-a", spec);
        ObjectNode set = capi().scalable("MachineSet", bench.key("prod"), "set", 6);
        set.withObject("/metadata/labels").put(Names.DEPLOYMENT_NAME, "p-a");
        bench.create(set);
        bench.patch(capi().resource("machinesets"), "set", spec);

        bench.kubectl("delete zonalpool p --wait=false");
        bench.kubectl("annotate zonalpool p cluster.x-k8s.io/paused-");

        bench.awaitState("p", "RepairingSelector");
        assertThat(bench.get(CHILDREN, "p-a").path("spec").toString()).doesNotContain("old", "topology");
        bench.kubectl("delete machineset set");
        bench.awaitSpread(CHILDREN, "");
    }

    @Test
    void onAzureAChildIsGivenItsNodesZoneAndFollowsTheControlPlane() {
        ObjectNode cluster = capi().cluster(bench.key("prod"), "1");
        cluster.withObject("/spec")
                .set(
                        "infrastructureRef",
                        provided(SmallCrds.INFRASTRUCTURE, "AzureCluster", "spec: {location: EastUS}"));
        cluster.withObject("/spec")
                .set(
                        "controlPlaneRef",
                        provided(
                                "controlplane.cluster.x-k8s.io",
                                "KubeadmControlPlane",
                                "spec: {version: v1.35.0}, status: {version: v1.34.3}"));
        bench.create(cluster);

        bench.create(ZonalPools.ofMachines("p", "clusterName: prod, followControlPlaneVersion: true"));
        bench.create(ZonalPools.ofDeployments("web", "clusterName: prod"));

        String nodeLabels = "/metadata/annotations/" + Autoscaling.NODE_LABELS.replace("/", "~1");
        eventually(() ->
                assertThat(bench.each(CHILDREN, nodeLabels)).containsExactly("topology.kubernetes.io/zone=eastus-1"));
        assertThat(bench.each(CHILDREN, "/spec/template/spec/failureDomain")).containsExactly("1");
        assertThat(bench.each(CHILDREN, "/spec/template/spec/version")).containsExactly("v1.34.3");
        eventually(() -> assertThat(bench.each(
                        PoolBench.DEPLOYMENTS, "/spec/template/spec/nodeSelector/topology.kubernetes.io~1zone"))
                .containsExactly("eastus-1"));

        bench.kubectl("annotate --overwrite machinedeployment p-1 " + Autoscaling.NODE_LABELS + "=own=labels");
        bench.kubectl("scale zonalpool p --replicas=4");
        bench.awaitSpread(CHILDREN, "p-1=4");
        assertThat(bench.each(CHILDREN, nodeLabels)).containsExactly("own=labels");
    }

    @Test
    void aNewPoolWhoseTemplatePinsAZoneCreatesNothingUnlessItHasOneDomain() {
        bench.create(capi().cluster(bench.key("prod"), "a", "b"));
        ObjectNode pool = ZonalPools.ofMachines("p", "clusterName: prod");
        pool.withObject("/spec/template/spec/template/spec")
                .set(
                        "infrastructureRef",
                        provided(
                                SmallCrds.INFRASTRUCTURE,
                                "AWSMachineTemplate",
                                "spec: {template: {spec: {subnet: {id: s}}}}"));
        bench.create(pool);

        bench.awaitState("p", "Pinned: AWSMachineTemplate prod pins its zone with spec.template.spec.subnet.id");
        assertThat(bench.list(CHILDREN)).isEmpty();

        bench.patch(ZonalPool.RESOURCE, "p", "{spec: {domains: [a]}}");
        bench.awaitSpread(CHILDREN, "p-a=3");
    }

    @Test
    void aRemovedDomainGoesOnlyOnceTheOthersAreAvailable() {
        pool("a", "b", "c");
        bench.awaitSpread(CHILDREN, "p-a=2 p-b=2 p-c=2");
        List.of("p-a", "p-b", "p-c").forEach(child -> bench.makeAvailable(CHILDREN, child));

        bench.patch(ZonalPool.RESOURCE, "p", "{spec: {domains: [a, b]}}");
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
        bench.create(capi().cluster(bench.key("prod"), "a"));
        bench.create(capi().cluster(bench.key("other"), "a"));
        bench.create(ZonalPools.ofMachines("p", "clusterName: prdo"));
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
                .containsExactly("");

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

    /** Argo CD prunes so. The garbage collector has all the time that it needs to take the pool out of the owners. */
    @Test
    void aForegroundDeletionTakesTheChildrenAndNoOtherObject() {
        ownedByClusterToo();
        bench.awaitState("p", "Reconciled");
        ObjectNode namesake = capi().scalable("MachineDeployment", bench.key("prod"), "p-z", 1);
        namesake.withObject("/metadata/labels").put(ChildNames.POOL, "p");
        bench.create(namesake);
        bench.patch(CLUSTERS, "prod", "{spec: {paused: true}}");

        bench.kubectl("delete zonalpool p --cascade=foreground --wait=false");
        eventually(() -> assertThat(bench.get(CHILDREN, "p-a")
                        .at("/metadata/ownerReferences")
                        .findValuesAsText("kind"))
                .containsExactly("Cluster"));
        assertThatThrownBy(() ->
                        bench.patch(ZonalPool.RESOURCE, "p", "{metadata: {finalizers: [zonewarden.io/children]}}"))
                .hasMessageContaining("have yet to be deleted");
        bench.patch(CLUSTERS, "prod", "{spec: {paused: false}}");

        eventually(() -> assertThat(bench.list(ZonalPool.RESOURCE)).isEmpty());
        bench.awaitSpread(CHILDREN, "p-z=1");
    }

    @Test
    void anOrphaningDeleteKeepsTheChildrenAndANewPoolAdoptsThemWhenAsked() {
        ownedByClusterToo();

        bench.kubectl("delete zonalpool p --cascade=orphan");

        bench.awaitSpread(CHILDREN, "p-a=6");
        assertThat(bench.get(CHILDREN, "p-a").at("/metadata/ownerReferences").findValuesAsText("kind"))
                .containsExactly("Cluster");

        List<String> orphans = bench.uids(CHILDREN);
        bench.create(ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6"));
        bench.awaitState("p", "NameTaken: The MachineDeployment p-a is not this pool's. Name it in spec.adopt");
        bench.patch(ZonalPool.RESOURCE, "p", "{spec: {adopt: [p-a]}}");
        bench.awaitState("p", "Reconciled");
        assertThat(bench.uids(CHILDREN)).isEqualTo(orphans);
        assertThat(bench.get(CHILDREN, "p-a").at("/metadata/ownerReferences").findValuesAsText("kind"))
                .containsExactlyInAnyOrder("Cluster", "ZonalPool");
    }

    /** Installs a provider's kind, creates its object prod, and returns a reference to it. */
    private JsonNode provided(String group, String kind, String fields) {
        Capi.create(bench.api(), SmallCrds.crd(group, "v1beta2", kind));
        ObjectNode object = yaml("{apiVersion: %s/v1beta2, kind: %s, metadata: {name: prod}, %s}", group, kind, fields);
        eventually(() -> assertThat(bench.api().discover(group, kind)).isPresent());
        bench.create(object);
        return yaml("{apiGroup: %s, kind: %s, name: prod}", group, kind);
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
        bench.create(ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6"));
        return cluster;
    }

    private void publish(JsonNode cluster, String... domains) {
        Capi.patchStatus(bench.api(), cluster, Json.object().set("failureDomains", capi().domains(domains)));
    }
}
