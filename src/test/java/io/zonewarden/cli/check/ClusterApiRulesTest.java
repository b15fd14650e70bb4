package io.zonewarden.cli.check;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.Source;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row sets one field of a whole, valid cluster: to a wrong value, and to its nearest right one. */
class ClusterApiRulesTest {
    static final String CLUSTER = """
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: Cluster
            metadata: {name: prod}
            spec:
              clusterNetwork: {pods: {cidrBlocks: [10.8.0.0/16]}}
              infrastructureRef: {kind: OCICluster, name: prod}
              controlPlaneRef: {kind: KubeadmControlPlane, name: prod}
            ---
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OCICluster
            metadata: {name: prod}
            ---
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlane
            metadata: {name: prod}
            spec: {replicas: 3, version: v1.33.2}
            ---
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OCIMachineTemplate
            metadata: {name: prod}
            ---
            """;
    static final String WORKERS = """
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: MachineDeployment
            metadata: {name: new}
            spec:
              clusterName: prod
              template:
                metadata: {labels: {tier: db}}
                spec:
                  clusterName: prod
                  version: v1.33.2
                  infrastructureRef: {kind: OCIMachineTemplate, name: prod}
            ---
            """;
    private static final String ARGUMENTS = "/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs";

    private final List<JsonNode> objects = Source.of("f", CLUSTER + WORKERS).objects();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | [11.0.0.0/25]  | [11.0.0.0/24]  | error pod-cidr-size
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | [12.0.0.0/7]   | [12.0.0.0/8]   | error pod-cidr-size
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | ['fd10::/96']  | ['fd10::/64']  | error pod-cidr-size
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | ['fd10::/40']  | ['fd10::/48']  | error pod-cidr-size
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | [10.8.0.0/16, 10.9.0.0/16] | [10.8.0.0/16, 'fd10::/56'] | error pod-cidr-count
            Cluster | /spec/clusterNetwork/pods/cidrBlocks | [10.100.0.0/16] | [10.112.0.0/16] | error pods-in-services
            Cluster | /spec/clusterNetwork/apiServerPort   | 70000          | 65535          | error api-server-port
            Cluster | /spec/topology/controlPlane/replicas | 0              | 1              | error control-plane-replicas
            Cluster | /spec/topology/version               | v1.33          | v1.33.2+k0s.0  | error version-invalid
            Cluster | /spec/topology/workers/machineDeployments | [{name: x}, {name: x}] | [{name: x}, {name: z}] | error name-invalid
            Cluster | /spec/topology/workers/machineDeployments | [{name: ''}] | [{name: x}]  | error name-invalid
            Cluster | /spec/topology/workers/machineDeployments | {name: x}    | [{name: x}]  | error invalid-value
            Cluster | /spec/topology/workers/machineDeployments | [{failureDomain: ''}] | [{failureDomain: a}] | error failure-domain-empty
            Cluster | /spec/infrastructureRef/name         | prod-typo      | prod           | warning reference-missing
            OCICluster | /spec/controlPlaneEndpoint/host   | 10.8.3.4       | 10.9.3.4       | error endpoint-in-range
            OCICluster | /spec/networkSpec/vcn/cidr        | 10.8.0.0/20    | 10.0.0.0/8     | error node-network-in-range
            OCICluster | /spec/networkSpec/vcn/cidr        | 10.8.0.0/16    | 10.9.0.0/16    | warning node-network-in-range
            KubeadmControlPlane | /spec/replicas           | 2              | 1              | error control-plane-replicas
            KubeadmControlPlane | /spec/replicas           | 0              | 5              | error control-plane-replicas
            KubeadmControlPlane | /spec/replicas           | '3'            | 3              | error invalid-value
            KubeadmControlPlane | /spec/version            | v1.33          | 1.33.0         | error version-invalid
            KubeadmControlPlane | /spec/machineTemplate/spec/infrastructureRef/kind | OCIMachine | OCIMachineTemplate | warning reference-kind
            MachineDeployment | /spec/selector/matchLabels | {tier: web}    | {tier: db}     | error selector-mismatch
            MachineDeployment | /spec/selector/matchLabels | {other: db}    | {cluster.x-k8s.io/cluster-name: prod} | error selector-mismatch
            MachineDeployment | /spec/selector/matchExpressions | [{key: tier, operator: NotIn, values: [db]}] | [{key: tier, operator: Exists}] | error selector-mismatch
            MachineDeployment | /spec/template/spec/clusterName | test      | prod           | error cluster-name-mismatch
            MachineDeployment | /spec/template/spec/version | v1.34.1       | v1.33.9        | error version-skew
            MachineDeployment | /spec/template/spec/version | v1.29.1       | v1.30.0        | error version-skew
            MachineDeployment | /spec/template/spec/version | 1.33          | v1.33.0-rc.1   | error version-invalid
            MachineDeployment | /spec/template/spec/failureDomain | ''      | null           | error failure-domain-empty
            MachineDeployment | /spec/template/spec/infrastructureRef/kind | DockerMachine | DockerMachineTemplate | warning reference-kind
            MachineDeployment | /spec/template/spec/infrastructureRef/name | prod-typo | prod | warning reference-missing
            """)
    void aMistakeAndItsTwin(String kind, String pointer, String wrong, String right, String expected) {
        set(kind, pointer, wrong);
        assertThat(found()).isEqualTo(expected);

        set(kind, pointer, right);
        assertThat(found()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'fd10::/96' | {node-cidr-mask-size-ipv6: '112'}                 |
            'fd10::/96' | [{name: node-cidr-mask-size-ipv6, value: '112'}]  |
            'fd10::/56' | {node-cidr-mask-size-ipv6: '112'}                 | error pod-cidr-size
            12.0.0.0/7  | {node-cidr-mask-size-ipv4: '23'}                  |
            12.0.0.0/7  | {node-cidr-mask-size-ipv6: '23'}                  | error pod-cidr-size
            12.0.0.0/7  | {allocate-node-cidrs: 'false'}                    |
            """)
    void theControllerManagersArgumentsMoveTheBounds(String pods, String arguments, String expected) {
        set("Cluster", "/spec/clusterNetwork/pods/cidrBlocks", "[" + pods + "]");
        set("KubeadmControlPlane", ARGUMENTS, arguments);

        assertThat(found()).isEqualTo(expected == null ? "" : expected);
    }

    @Test
    void kubeadmsRulesWarnWithoutItsControlPlaneAndSpareOtherKinds() {
        set("Cluster", "/spec/clusterNetwork/pods/cidrBlocks", "[10.100.0.0/16, 12.0.0.0/7]");
        objects.remove(object("KubeadmControlPlane"));
        assertThat(found()).isEqualTo("warning pods-in-services, warning pod-cidr-count, warning pod-cidr-size");

        set("Cluster", "/spec/controlPlaneRef/kind", "TalosControlPlane");
        assertThat(found()).isEmpty();
    }

    @Test
    void theAdviceForASmallIpv6RangeIsOneThatKubeadmTakes() {
        set("Cluster", "/spec/clusterNetwork/pods/cidrBlocks", "['fd10::/121']");
        assertThat(Checks.diagnostics(text())).singleElement().asString().contains("use /48 to /64");

        objects.remove(object("KubeadmControlPlane"));
        assertThat(Checks.diagnostics(text())).singleElement().asString().contains("use /64 or wider");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            AWSCluster       | {network: {vpc: {cidrBlock: '%s'}}}
            AzureCluster     | {networkSpec: {vnet: {cidrBlocks: ['%s']}}}
            GCPCluster       | {network: {subnets: [{cidrBlock: '%s'}]}}
            HetznerCluster   | {hcloudNetwork: {subnetCidrBlock: '%s'}}
            OpenStackCluster | {managedSubnets: [{cidr: '%s'}]}
            """)
    void eachProvidersNodeNetworkStaysOutsideThePods(String kind, String spec) {
        set("Cluster", "/spec/infrastructureRef/kind", kind);
        set("OCICluster", "/kind", kind);
        set(kind, "/spec", spec.formatted("10.8.1.0/24"));
        assertThat(found()).isEqualTo("error node-network-in-range");

        set(kind, "/spec", spec.formatted("10.9.1.0/24"));
        assertThat(found()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"old, error selector-other-deployment", "new, ''"})
    void aSelectorNamesItsOwnDeployment(String name, String expected) {
        String labels = "{cluster.x-k8s.io/deployment-name: " + name + "}";
        set("MachineDeployment", "/spec/selector/matchLabels", labels);
        set("MachineDeployment", "/spec/template/metadata/labels", labels);

        assertThat(found()).isEqualTo(expected);
    }

    @Test
    void anExternalEtcdAllowsAnEvenControlPlane() {
        set("KubeadmControlPlane", "/spec/replicas", "2");
        set("KubeadmControlPlane", "/spec/kubeadmConfigSpec/clusterConfiguration/etcd/external/endpoints", "[e]");

        assertThat(found()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"64, error name-invalid", "63, ''"})
    void aClustersNameFitsALabel(int length, String expected) {
        set("Cluster", "/metadata/name", "a".repeat(length));

        assertThat(found()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MachineSet  | /spec/template/spec/failureDomain | %s
            MachinePool | /spec/failureDomains              | [%s]
            """)
    void setsAndPoolsNamePublishedDomains(String kind, String pointer, String value) {
        set("Cluster", "/status/failureDomains", "[{name: a}]");
        set("MachineDeployment", "/kind", kind);
        set(kind, pointer, value.formatted("x"));
        assertThat(found()).isEqualTo("error failure-domain-unknown");

        set(kind, pointer, value.formatted("a"));
        assertThat(found()).isEmpty();
    }

    @Test
    void anEmptyMachineSetOfAPastRolloutIsLeftAlone() {
        set("MachineDeployment", "/kind", "MachineSet");
        set("MachineSet", "/spec/template/spec/version", "v1.25.0");
        assertThat(found()).isEqualTo("error version-skew");

        set("MachineSet", "/spec/replicas", "0");
        assertThat(found()).isEmpty();
    }

    @Test
    void aDomainInAClusterThatPublishesNoneWarnsOnceItIsProvisioned() {
        set("MachineDeployment", "/spec/template/spec/failureDomain", "a");
        assertThat(found()).isEmpty();

        set("Cluster", "/status/initialization/infrastructureProvisioned", "true");
        assertThat(found()).isEqualTo("warning failure-domains-unpublished");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {class: a}, {class: b}                                                            |
            {class: a}, {class: a}                                                            | error name-invalid
            {class: a, infrastructure: {templateRef: {kind: OCIMachineTemplate, name: prod}}} |
            {class: a, infrastructure: {templateRef: {kind: OCIMachineTemplate, name: x}}}    | warning reference-missing
            {class: a, template: {infrastructure: {ref: {kind: OCIMachine, name: prod}}}}     | warning reference-kind
            """)
    void clusterClasses(String classes, String expected) {
        objects.add(yaml(
                "{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, spec: {workers: {machineDeployments: [%s]}}}",
                classes));

        assertThat(found()).isEqualTo(expected == null ? "" : expected);
    }

    private JsonNode object(String kind) {
        return objects.stream()
                .filter(object -> Json.text(object, "kind").equals(kind))
                .findFirst()
                .orElseThrow();
    }

    private void set(String kind, String pointer, String value) {
        JsonPointer path = JsonPointer.compile(pointer);
        object(kind)
                .withObject(path.head())
                .set(path.last().getMatchingProperty(), yaml("value: %s", value).get("value"));
    }

    private String text() {
        return Json.array().addAll(objects).toString();
    }

    private String found() {
        return Checks.brief(text()).replaceAll("(\\w+ [a-z-]+) [^,]+", "$1");
    }
}
