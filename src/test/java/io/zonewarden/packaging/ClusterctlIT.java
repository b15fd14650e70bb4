package io.zonewarden.packaging;

import static io.zonewarden.packaging.Release.VERSION;
import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Uninstall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The real clusterctl, which is built with Cluster API's managers. The core provider and cert-manager are stand-ins. */
@DisabledIfSystemProperty(named = "archive.skip", matches = "true", disabledReason = "this build makes no archive")
class ClusterctlIT {
    private static final String CERT_MANAGER_CRD = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: %2$s.cert-manager.io}
            spec:
              group: cert-manager.io
              names: {kind: %1$s, plural: %2$s}
              scope: Namespaced
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    private static Path clusterctl;
    private static Path home;
    private static Path release;
    private static Path config;

    @BeforeAll
    static void writeRepositories(@TempDir Path folder) throws IOException {
        home = folder;
        clusterctl = Path.of(System.getenv().getOrDefault("CAPI_BIN", "/nonexistent"), "clusterctl");
        if (!Files.isExecutable(clusterctl)) {
            throw Prerequisites.skipped("CAPI_BIN holds no clusterctl; see docs/contributing.md");
        }
        release = home.resolve("release");
        Release.write(release).orThrow();
        Path addon = release.resolve("addon-zonewarden/v" + VERSION);
        Path core = Files.createDirectories(home.resolve("cluster-api/v" + VERSION));
        Files.copy(addon.resolve("metadata.yaml"), core.resolve("metadata.yaml"));
        Files.writeString(
                core.resolve("core-components.yaml"),
                "apiVersion: v1\nkind: Namespace\nmetadata: {name: capi-system}\n");
        config = Files.writeString(home.resolve("clusterctl.yaml"), """
                providers:
                  - {name: cluster-api, type: CoreProvider, url: %s/core-components.yaml}
                  - {name: zonewarden, type: AddonProvider, url: %s/addon-components.yaml}
                cert-manager: {url: %s/absent/v1.0.0/cert-manager.yaml}
                """.formatted(core, addon, home));
    }

    @Test
    void installsFromTheLocalRepositoryAndTheUninstallLeavesNothing() throws Exception {
        try (ControlPlane plane = ControlPlane.shared()) {
            init(plane);

            assertThat(plane.kubectl("get", "providers", "-n", Installation.NAMESPACE))
                    .contains("AddonProvider", "v" + VERSION);
            // It fails on any difference.
            plane.kubectl("diff", "--server-side", "--force-conflicts", "-f", release + "/install.yaml");
            assertThat(plane.kubectl("get", "-f", release + "/install.yaml", "-o", "yaml"))
                    .contains("image: " + Release.IMAGE + ":" + VERSION);

            plane.startControllerManager("garbagecollector", "namespace");
            Uninstall.run(plane);
            assertThat(Uninstall.traces(plane, any -> true)).isEmpty();
        }
    }

    @Test
    void aMoveTakesPoliciesPoolsAndFleetPoliciesAlong() throws Exception {
        try (ControlPlane source = ControlPlane.shared();
                ControlPlane target = ControlPlane.shared()) {
            for (ControlPlane plane : List.of(source, target)) {
                init(plane);
                plane.kubectl(
                        "label",
                        "crd",
                        "clusters.cluster.x-k8s.io",
                        "machinedeployments.cluster.x-k8s.io",
                        "clusterctl.cluster.x-k8s.io=");
            }
            // These name a Service, and no pod runs here.
            source.kubectl("delete", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "--all");
            Service service = new Installation(source, "zonal-pools").serve(Map.of());
            ObjectNode cluster = Capi.LATEST.cluster(new Key("default", "prod"), "a", "b");
            cluster.withObject("/spec").set("controlPlaneEndpoint", yaml("{host: example.com, port: 6443}"));
            cluster.withObject("/status").setAll(yaml("""
                    initialization: {infrastructureProvisioned: true}
                    conditions: [{type: ControlPlaneInitialized, status: "True", reason: Up, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]
                    """));
            String uid = Json.text(Capi.create(source.api(), cluster).at("/metadata/uid"));
            Capi.create(
                    source.api(),
                    yaml(
                            "{apiVersion: zonewarden.io/v1alpha1, kind: FleetPolicy, metadata: {name: all}, spec: {outage: {action: Replace}}}"));
            Capi.create(source.api(), new PoolObjects(Capi.LATEST, "prod", "{scaleDown: Balanced}", "").policy);
            source.kubectl("apply", "-f", "k8s/examples/workers-per-zone.yaml");
            eventually(() -> assertThat(names(source, "machinedeployments")).hasSize(2));

            // As Cluster API's controller would.
            JsonNode patch = yaml(
                    "{op: add, path: /metadata/ownerReferences/-, value: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod, uid: '%s'}}",
                    uid);
            source.kubectl(
                    "patch",
                    "machinedeployments",
                    "prod-workers-a",
                    "prod-workers-b",
                    "--type=json",
                    "-p",
                    "[" + patch + "]");

            Cluster stored = Cluster.of(source.api()
                    .get(Capi.LATEST.resource("clusters").at(Key.of(cluster)))
                    .orElseThrow());
            source.api()
                    .create(
                            Outage.RESOURCE,
                            OutageFormat.write(
                                    Outage.open(stored, "b", Outage.Cause.DETECTED, Instant.now(), "", "2 Nodes"),
                                    stored));

            run(source, "move", "--to-kubeconfig=" + target.kubeconfig());

            assertThat(InProcess.run(target, "status", "prod").orThrow())
                    .contains(
                            "b is out since",
                            "From FleetPolicy all: outage.action=Replace",
                            "From PlacementPolicy default/prod: scaleDown=Balanced");
            assertThat(names(target, "zonalpools,machinedeployments"))
                    .containsExactly("prod-workers", "prod-workers-a", "prod-workers-b");
            assertThat(names(source, "clusters,placementpolicies,zonalpools,machinedeployments,fleetpolicies"))
                    .as(service.log())
                    .containsExactly("all");
        }
    }

    private static String[] names(ControlPlane plane, String kinds) {
        return plane.kubectl("get", kinds, "-o=jsonpath={.items[*].metadata.name}")
                .split(" ");
    }

    private static void init(ControlPlane plane) {
        plane.installClusterApi(ApiVersion.V1BETA2);
        plane.apply(CERT_MANAGER_CRD.formatted("Issuer", "issuers"));
        plane.apply(CERT_MANAGER_CRD.formatted("Certificate", "certificates"));
        plane.awaitCrds();
        run(plane, "init", "--bootstrap=-", "--control-plane=-", "--addon=zonewarden");
    }

    private static void run(ControlPlane plane, String... arguments) {
        Subprocess.run(
                        Stream.concat(Stream.of(clusterctl.toString(), "--config=" + config), Stream.of(arguments))
                                .toList(),
                        Map.of(
                                "KUBECONFIG",
                                plane.kubeconfig().toString(),
                                "XDG_CONFIG_HOME",
                                home.toString(),
                                "CLUSTERCTL_DISABLE_VERSIONCHECK",
                                "true"),
                        "")
                .orThrow();
    }
}
