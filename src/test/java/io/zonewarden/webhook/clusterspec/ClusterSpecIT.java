package io.zonewarden.webhook.clusterspec;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess.Result;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(ApiVersion.class)
class ClusterSpecIT {
    private static final String INSIDE_SERVICES = "10.96.0.0/16";

    private static ControlPlane plane;
    private static Service service;

    private final Capi capi;

    ClusterSpecIT(ApiVersion version) {
        capi = new Capi(version);
    }

    @BeforeParameterizedClassInvocation
    static void start(ApiVersion version) throws IOException {
        plane = ControlPlane.shared();
        plane.installClusterApi(version);
        ObjectNode legacy = cluster(new Capi(version), "legacy", INSIDE_SERVICES);
        legacy.withArray("/metadata/finalizers").add("cluster.x-k8s.io/cluster");
        plane.apply(legacy.toString());
        ObjectNode runaway = deploymentSelecting(new Capi(version), "runaway", "old");
        runaway.withArray("/metadata/finalizers").add("cluster.x-k8s.io/machinedeployment");
        plane.apply(runaway.toString());
        service = new Installation(plane).serve(Map.of());
    }

    @AfterParameterizedClassInvocation
    static void stop() throws Exception {
        if (plane != null) {
            plane.close();
        }
    }

    @Test
    void aBadClusterIsRefusedWithEveryFinding() {
        Result result = plane.tryApply(cluster(capi, "bad", "nonsense, 10.0.0.1/16, " + INSIDE_SERVICES)
                .toString());

        assertThat(result.exitCode()).isOne();
        assertThat(result.err())
                .contains("* spec.clusterNetwork.pods.cidrBlocks[0]: \"nonsense\" is not a CIDR")
                .contains("* spec.clusterNetwork.pods.cidrBlocks[2]: the pod range 10.96.0.0/16 is inside")
                .contains("Warning: spec.clusterNetwork.pods.cidrBlocks[1]: 10.0.0.1/16 has host bits set");
        assertThat(service.metric("zonewarden_spec_findings_total", "rule=cidr-invalid"))
                .isOne();
    }

    @Test
    void aClusterThatWasAlwaysBadCanBeDeleted() {
        plane.kubectl("delete", "cluster", "legacy", "--wait=false");
        plane.kubectl("patch", "cluster", "legacy", "--type=merge", "-p", "{\"metadata\": {\"finalizers\": null}}");

        assertThat(plane.kubectl("get", "cluster", "legacy", "--ignore-not-found"))
                .isEmpty();
    }

    @Test
    void aBadClusterCanBeMovedHere() {
        ObjectNode cluster = cluster(capi, "moved", INSIDE_SERVICES);
        for (boolean paused : new boolean[] {true, false}) {
            cluster.withObject("/spec").put("paused", paused);
            Result result = plane.tryApply(cluster.toString());

            assertThat(result.exitCode()).isZero();
            assertThat(result.err()).contains("Warning: ", "[pods-in-services]");
        }
    }

    @Test
    void aProvisionedClustersRangeChangesOnlyByOverride() {
        String status = capi.version() == ApiVersion.V1BETA1
                ? "infrastructureReady: true"
                : "initialization: {infrastructureProvisioned: true}";
        plane.apply(cluster(capi, "running", "10.0.0.0/16").toString());
        ObjectNode changed = cluster(capi, "running", "10.1.0.0/16");
        Capi.patchStatus(plane.api(), changed, yaml(status));

        assertThat(plane.tryApply(changed.toString()).err()).contains("is invalid", "[cidr-changed]");
        changed.withObject("/metadata/annotations").put("zonewarden.io/allow-network-change", "true");
        assertThat(plane.tryApply(changed.toString()).exitCode()).isZero();
    }

    @Test
    void aMachineDeploymentInAnUnknownDomainIsRefused() {
        Key key = new Key("default", "zoned");
        Capi.create(plane.api(), capi.cluster(key, "a", "b"));
        ObjectNode deployment = capi.scalable("MachineDeployment", key, "workers", 1);
        Capi.in("x", deployment.withObject("/spec/template"));

        eventually(() -> assertThat(plane.kubectlWithInput(
                                deployment.toString(), "create", "--dry-run=server", "--validate=false", "-f", "-")
                        .err())
                .contains("use one of a, b [failure-domain-unknown]"));
        Capi.in("a", deployment.withObject("/spec/template"));
        plane.apply(deployment.toString());
    }

    @Test
    void aPoolsOwnDomainThatIsNotPublishedGetsAWarning() {
        Key key = new Key("default", "gpu");
        Capi.create(plane.api(), capi.cluster(key, "a", "b"));
        ObjectNode deployment = capi.scalable("MachineDeployment", key, "gpu", 1);
        ObjectNode annotations = deployment.withObject("/spec/template/metadata/annotations");
        annotations.put("zonewarden.io/domains", "a, x");

        eventually(() -> {
            Result result = plane.kubectlWithInput(
                    deployment.toString(), "create", "--dry-run=server", "--validate=false", "-f", "-");
            assertThat(result.exitCode()).isZero();
            assertThat(result.err())
                    .contains(
                            "Warning: spec.template.metadata.annotations[zonewarden.io/domains]",
                            "does not publish x; use some of a");
        });
        annotations.put("zonewarden.io/domains", " b ,a");
        assertThat(plane.tryApply(deployment.toString()).err()).doesNotContain("zonewarden.io/domains");
    }

    @Test
    void aPolicyInAuditModeLetsAnUnknownDomainIn() {
        Key key = new Key("default", "audited");
        Capi.create(plane.api(), capi.cluster(key, "a"));
        plane.apply("""
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {name: audited}
                spec: {mode: Audit}
                """);
        ObjectNode deployment = capi.scalable("MachineDeployment", key, "audited", 1);
        Capi.in("x", deployment.withObject("/spec/template"));

        eventually(() -> assertThat(plane.kubectlWithInput(
                                deployment.toString(), "create", "--dry-run=server", "--validate=false", "-f", "-")
                        .err())
                .contains("Warning: ", "allowed because placement is in Audit mode"));
    }

    @Test
    void aSelectorOfAnotherDeploymentIsRefusedButOneThatIsStoredCanBeScaledAndDeleted() {
        Result result = plane.tryApply(deploymentSelecting(capi, "new", "old").toString());
        assertThat(result.exitCode()).isOne();
        assertThat(result.err()).contains("without end", "[selector-other-deployment]");
        plane.apply(deploymentSelecting(capi, "new", "new").toString());

        plane.kubectl("patch", "machinedeployment", "runaway", "--type=merge", "-p", "{\"spec\": {\"replicas\": 0}}");
        plane.kubectl("delete", "machinedeployment", "runaway", "--wait=false");
        plane.kubectl(
                "patch",
                "machinedeployment",
                "runaway",
                "--type=merge",
                "-p",
                "{\"metadata\": {\"finalizers\": null}}");
        assertThat(plane.kubectl("get", "machinedeployment", "runaway", "--ignore-not-found"))
                .isEmpty();
    }

    @Test
    void onlyALabelledConfigMapIsReadAsPharos() {
        String configMap = """
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: pharos, labels: {%s}}
                data:
                  cluster.yml: |
                    hosts:
                      - {address: 10.40.0.5, role: master}
                """;

        assertThat(plane.tryApply(configMap.formatted("zonewarden.io/cluster-spec: pharos"))
                        .err())
                .contains(
                        "is invalid", "data[cluster.yml].hosts[0].address: line 2: 10.40.0.5 is inside the pod range");
        plane.apply(configMap.formatted(""));
    }

    private static ObjectNode deploymentSelecting(Capi capi, String name, String selected) {
        ObjectNode deployment = capi.scalable("MachineDeployment", new Key("default", "legacy"), name, 1);
        deployment.withObject("/spec/selector/matchLabels").put(Names.DEPLOYMENT_NAME, selected);
        deployment.withObject("/spec/template/metadata/labels").put(Names.DEPLOYMENT_NAME, selected);
        return deployment;
    }

    private static ObjectNode cluster(Capi capi, String name, String pods) {
        return capi.cluster(new Key("default", name))
                .set(
                        "spec",
                        yaml(
                                "clusterNetwork: {pods: {cidrBlocks: [%s]}, services: {cidrBlocks: [10.96.0.0/12]}}",
                                pods));
    }
}
