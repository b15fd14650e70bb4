package io.zonewarden.cluster.domains;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.SmallCrds.INFRASTRUCTURE;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The reconcilers of failure domains and of PlacementPolicies, on each version of Cluster API. */
@Tag("slow")
class DomainsIT {
    @Nested
    class OnV1beta1 extends Scenarios {
        OnV1beta1() {
            super(ApiVersion.V1BETA1);
        }
    }

    @Nested
    class OnV1beta2 extends Scenarios {
        OnV1beta2() {
            super(ApiVersion.V1BETA2);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Scenarios {
        private static final String FOREIGN = "infra.example.com";
        private static final String ONE_DOMAIN = "{ready: true, failureDomains: {a: {}}}";

        private final Capi capi;

        @AutoClose
        private ControlPlane plane;

        private KubeApi api;
        private Installation installation;
        private Service service;

        Scenarios(ApiVersion version) {
            capi = new Capi(version);
        }

        @BeforeAll
        void start() throws IOException {
            plane = ControlPlane.shared();
            api = plane.api();
            plane.installClusterApi(capi.version());
            plane.apply(List.of(crd(INFRASTRUCTURE, "AnyCluster"), crd(FOREIGN, "ForeignCluster")));
            installation = new Installation(plane);
            serve("1s");
        }

        @Test
        void followsADockerClusterThroughAddingChangingAndClearing() {
            String version = capi.version().version();
            ObjectNode docker = object(INFRASTRUCTURE + "/" + version, "DockerCluster", "docker");
            docker.set("spec", yaml("{controlPlaneEndpoint: {host: example.com, port: 6443}}"));
            docker.set("status", yaml(pick("{ready: true}", "{initialization: {provisioned: true}}")));
            docker.withObject("/status").set("failureDomains", capi.domains("b", "a", "c!"));
            Capi.create(api, docker);
            createCluster("docker", docker);
            eventually(() -> assertThat(published("docker")).isEqualTo(capi.domains("a", "b", "c!")));

            setStatus(docker, pick("{failureDomains: {a: null, b: null}}", "{failureDomains: [{name: c}]}"));
            eventually(() -> assertThat(published("docker")).isEqualTo(capi.domains("c!")));

            setStatus(docker, "{failureDomains: null}");
            eventually(() -> assertThat(published("docker").isMissingNode()).isTrue());
            eventually(() ->
                    assertThat(events("docker")).contains("Copied from DockerCluster docker: c (before: a, b, c)"));
        }

        @Test
        void readsAllThreeShapes() {
            Map<String, String> shapes = Map.of(
                    "map", "{b: {}, a: {controlPlane: true, attributes: {k: v}}}",
                    "by-name", "[{name: b}, {name: a, controlPlane: true, attributes: {k: v}}]",
                    "by-id", "[{id: b}, {id: a, controlPlane: true, attributes: {k: v}}]");
            shapes.forEach((name, shape) -> pair(name, "{ready: true, failureDomains: " + shape + "}"));

            JsonNode expected = capi.domains("a", "b!");
            (expected.isArray() ? expected.get(0) : expected.get("a"))
                    .withObjectProperty("attributes")
                    .put("k", "v");
            shapes.keySet()
                    .forEach(
                            name -> eventually(() -> assertThat(published(name)).isEqualTo(expected)));
        }

        @Test
        void waitsWhileUnprovisionedPausedMissingOrDeleting() {
            JsonNode unprovisioned = pair("unprovisioned", "{failureDomains: {a: {}}}");
            ObjectNode paused = clusterOf("paused", infra("paused", ONE_DOMAIN));
            paused.withObject("/spec").put("paused", true);
            Capi.create(api, paused);
            createCluster("missing", object(INFRASTRUCTURE + "/v1alpha7", "AnyCluster", "missing"), "old");
            JsonNode deleting = infra("deleting", ONE_DOMAIN);
            plane.kubectl("patch", "anycluster/deleting", "--type=merge", "-p", """
                    {"metadata": {"finalizers": ["example.com/hold"]}}""");
            plane.kubectl("delete", "anycluster/deleting", "--wait=false");
            createCluster("deleting", deleting, "old");

            awaitFullReconciliations();
            assertThat(List.of("unprovisioned", "paused", "missing", "deleting"))
                    .map(this::names)
                    .containsExactly(List.of(), List.of(), List.of("old"), List.of("old"));

            setStatus(unprovisioned, "{ready: true}");
            api.mergePatch(capi.resource("clusters").at(key("paused")), yaml("{spec: {paused: false}}"));
            infra("missing", ONE_DOMAIN);
            List.of("unprovisioned", "paused", "missing").forEach(name -> awaitNames(name, "a"));
        }

        @Test
        void picksUpAKindThatIsInstalledLater() {
            ObjectNode late = object(INFRASTRUCTURE + "/v1alpha7", "LateCluster", "late");
            createCluster("late", late);
            awaitFullReconciliations();

            plane.apply(List.of(crd(INFRASTRUCTURE, "LateCluster")));
            plane.awaitCrds();
            Capi.create(api, late.set("status", yaml(ONE_DOMAIN)));

            awaitNames("late", "a");
        }

        @Test
        void theInstallMayReadTheKindsOfProvidersWithGroupsOfTheirOwn() {
            String rules =
                    plane.kubectl("auth", "can-i", "--list", "--as=system:serviceaccount:zonewarden-system:zonewarden");

            assertThat(rules.replaceAll(" +\\[] +\\[] +", " ").lines())
                    .contains(
                            "*.vmware.infrastructure.cluster.x-k8s.io [get list watch]",
                            "rkeclusters.rke.cattle.io [get list watch]",
                            "*.rke-machine.cattle.io [get]",
                            "*.controlplane.cluster.x-k8s.io [get]");
        }

        @Test
        void aForbiddenOrMalformedSourceIsReportedAndStopsNoOther() {
            ObjectNode foreign = object(FOREIGN + "/v1alpha7", "ForeignCluster", "foreign");
            Capi.create(api, foreign.set("status", yaml(ONE_DOMAIN)));
            createCluster("foreign", foreign);
            createCluster("malformed", infra("malformed", "{ready: true, failureDomains: a}"), "old");
            eventually(() -> assertThat(events("foreign")).contains("watch on foreignclusters." + FOREIGN));
            eventually(() -> assertThat(events("malformed")).contains("must be a map or a list"));

            pair("bystander", ONE_DOMAIN);
            awaitNames("bystander", "a");
            assertThat(names("malformed")).containsExactly("old");
            assertThat(service.probe("/readyz")).isEqualTo(200);
            double errors = service.metric("zonewarden_reconciliations_total", "reconciler=domains", "result=error");
            awaitFullReconciliations();
            assertThat(service.metric("zonewarden_reconciliations_total", "reconciler=domains", "result=error"))
                    .isEqualTo(errors);
            assertThat(service.metrics()).doesNotContain("foreignclusters");
            assertThat(events("foreign")).containsOnlyOnce("May not read");

            plane.kubectl("create", "clusterrole", "foreign", "--verb=get,list,watch", "--resource=foreignclusters");
            plane.kubectl(
                    "create",
                    "clusterrolebinding",
                    "foreign",
                    "--clusterrole=foreign",
                    "--serviceaccount=zonewarden-system:zonewarden");
            awaitNames("foreign", "a");
        }

        @Test
        void repairsDriftAlsoFromWhileItWasDownAndThenWritesNothing() {
            JsonNode infra = pair("drift", "{ready: true, failureDomains: [{name: a}]}");
            awaitNames("drift", "a");

            stopService();
            setStatus(infra, "{failureDomains: [{name: b}]}");
            serve("1h");
            awaitNames("drift", "b");

            // With no full reconciliation to come, these take events.
            setStatus(infra, "{failureDomains: [{name: c}]}");
            awaitNames("drift", "c");
            Capi.patchStatus(api, cluster("drift"), Json.object().set("failureDomains", capi.domains("x")));
            awaitNames("drift", "c");

            stopService();
            serve("1s");
            awaitFullReconciliations();
            double writes = writes();
            awaitFullReconciliations();
            assertThat(writes()).isPositive().isEqualTo(writes);
        }

        @Test
        void aPolicyShowsItsSlipsAndLosesTheOwnerThatAnEarlierReleaseGaveIt() {
            api.create(PlacementPolicy.RESOURCE, yaml("""
                    apiVersion: zonewarden.io/v1alpha1
                    kind: PlacementPolicy
                    metadata:
                      name: steered
                      namespace: default
                      ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: steered, uid: stale}]
                    spec: {domains: [{name: b, cordoned: true}, {name: a, cordoned: true}, {name: typo}]}
                    """));
            eventually(() -> assertThat(policy("/status/conditions/0/reason")).isEqualTo("ClusterNotFound"));

            ObjectNode cluster = capi.cluster(key("steered"), "a", "b");
            cluster.withObject("/spec").put("paused", true);
            Capi.create(api, cluster);
            eventually(() -> assertThat(policy("/status/unknownDomains/0")).isEqualTo("typo"));
            assertThat(policy("/status/cordoned")).isEqualTo("a,b");
            assertThat(policy("/status/conditions/0/status")).isEqualTo("False");
            assertThat(policy("/metadata/ownerReferences/0/uid")).isEmpty();

            api.mergePatch(PlacementPolicy.RESOURCE.at(key("steered")), yaml("{spec: {domains: [{name: a}]}}"));
            eventually(() -> assertThat(policy("/status/observedGeneration")).isEqualTo("2"));
            assertThat(policy("/status/conditions/0/status")).isEqualTo("True");
            assertThat(policy("/status/cordoned") + policy("/status/unknownDomains/0"))
                    .isEmpty();
        }

        private void stopService() {
            installation.kill(service);
        }

        private void serve(String resyncPeriod) {
            service = installation
                    .launch(Map.of("ZONEWARDEN_RESYNC_PERIOD", resyncPeriod))
                    .awaitReady();
        }

        /** Two begin, so one has begun and ended since the call. */
        private void awaitFullReconciliations() {
            String metric = "zonewarden_full_reconciliations_total";
            double before = service.metric(metric, "reconciler=domains");
            eventually(() ->
                    assertThat(service.metric(metric, "reconciler=domains")).isGreaterThanOrEqualTo(before + 2));
        }

        /** As the API server counts them, which includes a patch that changes nothing. */
        private double writes() {
            return plane.kubectl("get", "--raw", "/metrics")
                    .lines()
                    .filter(line -> line.matches(
                            "apiserver_request_total.*resource=\"(clusters|placementpolicies)\".*verb=\"PATCH\".*"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        }

        private JsonNode pair(String name, String status) {
            JsonNode infra = infra(name, status);
            createCluster(name, infra);
            return infra;
        }

        private JsonNode infra(String name, String status) {
            return Capi.create(
                    api,
                    object(INFRASTRUCTURE + "/v1alpha7", "AnyCluster", name).set("status", yaml(status)));
        }

        private void setStatus(JsonNode object, String status) {
            Capi.patchStatus(api, object, yaml(status));
        }

        private void createCluster(String name, JsonNode infra, String... domains) {
            Capi.create(api, clusterOf(name, infra, domains));
        }

        private ObjectNode clusterOf(String name, JsonNode infra, String... domains) {
            Resource resource = Capi.resourceOf(infra);
            ObjectNode cluster = capi.cluster(key(name), domains);
            cluster.withObject("/spec/infrastructureRef")
                    .put(pick("apiVersion", "apiGroup"), pick(resource.apiVersion(), resource.group()))
                    .put("kind", Json.text(infra, "kind"))
                    .put("name", name);
            return cluster;
        }

        private String pick(String v1beta1, String v1beta2) {
            return capi.version() == ApiVersion.V1BETA1 ? v1beta1 : v1beta2;
        }

        private JsonNode cluster(String name) {
            return api.get(capi.resource("clusters").at(key(name))).orElseThrow();
        }

        private JsonNode published(String name) {
            return cluster(name).at("/status/failureDomains");
        }

        private List<String> names(String name) {
            return Cluster.of(cluster(name)).domainNames();
        }

        private void awaitNames(String name, String... domains) {
            eventually(() -> assertThat(names(name)).as(name).containsExactly(domains));
        }

        private String policy(String pointer) {
            return api.get(PlacementPolicy.RESOURCE.at(key("steered")))
                    .orElseThrow()
                    .at(pointer)
                    .asText();
        }

        private String events(String name) {
            Selection about = new Selection("default", "", "involvedObject.name=" + name, false);
            return String.join("\n", api.list(Resource.EVENTS, about, event -> Json.text(event, "message")));
        }

        private static ObjectNode crd(String group, String kind) {
            ObjectNode crd = SmallCrds.crd(group, "v1alpha7", kind);
            crd.withObject("/metadata").set("labels", yaml("{cluster.x-k8s.io/v1beta1: v1alpha7}"));
            return crd;
        }

        private static ObjectNode object(String apiVersion, String kind, String name) {
            return yaml("{apiVersion: %s, kind: %s, metadata: {namespace: default, name: %s}}", apiVersion, kind, name);
        }

        private static Key key(String name) {
            return new Key("default", name);
        }
    }
}
