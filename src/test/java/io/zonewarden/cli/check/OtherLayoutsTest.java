package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherLayoutsTest {
    private static final String CLASS = """
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: ClusterClass
            metadata: {name: standard}
            spec: {workers: {machineDeployments: [{class: worker}]}, variables: [{name: region}]}
            ---
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: Cluster
            metadata: {name: prod}
            spec: {topology: {version: v1.34.1, classRef: {name: %s}, variables: [{name: %s}], workers: {machineDeployments: [{name: md, class: %s}]}}}
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            standard | region | worker | ''
            standard | regoin | worker | error topology-unknown spec.topology.variables[0].name
            standard | region | workr  | error topology-unknown spec.topology.workers.machineDeployments[0].class
            standrad | region | worker | warning reference-missing spec.topology.classRef.name
            """)
    void aTopologyIsHeldToItsClass(String clusterClass, String variable, String workerClass, String found) {
        assertThat(Checks.brief(CLASS.formatted(clusterClass, variable, workerClass)))
                .isEqualTo(found);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RKE2ControlPlane  | 3 | v1.34.1+rke2r1 | ''
            RKE2ControlPlane  | 2 | v1.34.1+rke2r1 | warning control-plane-even spec.replicas
            TalosControlPlane | 3 | v1.34          | error version-invalid spec.version
            """)
    void otherControlPlanesAreChecked(String kind, int replicas, String version, String found) {
        assertThat(Checks.brief(
                        "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: %s\nmetadata: {name: cp}\nspec: {replicas: %d, version: %s}"
                                .formatted(kind, replicas, version)))
                .isEqualTo(found);
    }

    @ParameterizedTest
    @CsvSource({
        "10.0.0.20-10.0.0.40, false",
        "172.16.0.20-172.16.0.40, true",
        "172.15.255.250-172.16.0.4, true",
        "172.16.3.0/24, true",
        "172.16.3.9, true"
    })
    void aProxmoxPoolMustLieOutsideThePodRange(String addresses, boolean inside) {
        assertThat(Checks.brief("""
                apiVersion: cluster.x-k8s.io/v1beta2
                kind: Cluster
                metadata: {name: prod}
                spec:
                  clusterNetwork: {pods: {cidrBlocks: [172.16.0.0/16]}}
                  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxCluster, name: prod}
                ---
                apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
                kind: ProxmoxCluster
                metadata: {name: prod}
                spec: {ipv4Config: {addresses: [%s]}}
                """.formatted(addresses)))
                .isEqualTo(inside ? "error node-network-in-range spec.ipv4Config.addresses[0]" : "");
    }

    @Test
    void aQuotedVariableMaySpanLines() {
        assertThat(Variables.read(Source.of("env", "export A=\"\n  say \\\"hi\\\"\n  twice\" # why\nB='x\ny'\nC=1\n"))
                        .values())
                .isEqualTo(Map.of("A", "\n  say \"hi\"\n  twice", "B", "x\ny", "C", "1"));
        assertThatThrownBy(() -> Variables.read(Source.of("env", "A=\"never closed\nB=1\n")))
                .hasMessageContaining("close its quote");
    }

    @Test
    void kustomizeTakesOptions(@TempDir Path top) throws IOException {
        String path = Path.of(Prerequisites.program("kustomize")).getParent().toString();
        Files.writeString(top.resolve("shared.yaml"), "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n");
        Path folder = Files.createDirectory(top.resolve("prod"));
        Files.writeString(folder.resolve("kustomization.yaml"), "resources: [../shared.yaml]\n");
        Function<List<String>, Source> render = options -> new Renderer(new Environment(Map.of("PATH", path)), options)
                .render(folder, "kustomize", "build")
                .source();

        assertThatThrownBy(() -> render.apply(List.of()).objects()).hasMessageContaining("kustomize failed");
        assertThat(render.apply(List.of("--load-restrictor=LoadRestrictionsNone"))
                        .objects())
                .hasSize(1);
    }
}
