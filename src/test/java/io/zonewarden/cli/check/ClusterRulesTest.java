package io.zonewarden.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Yaml;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterRulesTest {
    private static final String RANGES =
            "clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16, 'fd00::/56']}, services: {cidrBlocks: [10.96.0.0/12]}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            10.0.0.0/16                 | 10.1.0.0/16                 |
            10.0.0.0/24, 10.0.1.0/24    | 10.1.0.0/28                 | warning pod-cidr-count pods[1]
            10.0.0.0/16, 'fd00::/56'    | 'fd01::/108', 10.96.0.0/12  |
            10.0.0.0/16, 'fd00::/56'    | 'FD01:0::/112'              |
            'fd00::/56'                 |                             |
                                        | 10.96.0.0/12                |
            10.0.0.0/16                 | 10.0.0.0/16                 | error pods-in-services pods[0]
            10.100.0.0/16               | 10.96.0.0/12                | error pods-in-services pods[0]
            '::ffff:10.96.0.0/112'      | 10.96.0.0/12                | error pods-in-services pods[0]
            10.0.0.0/8                  | 10.96.0.0/12                | warning services-in-pods services[0]
            0.0.0.0/0                   | 10.96.0.0/12                | warning pod-cidr-size pods[0], warning services-in-pods services[0]
            10.0.0.0/16, 10.0.128.0/17  |                             | error pod-cidrs-overlap pods[1]
            'fd00::/64', 'fd00:0::/56'  |                             | error pod-cidrs-overlap pods[1]
            10.0.0.1/16                 |                             | warning cidr-host-bits pods[0]
            10.0.0.0/25                 |                             | warning cidr-too-small pods[0]
                                        | 10.96.0.0/29                | warning cidr-too-small services[0]
                                        | 10.96.0.0/11                | warning service-cidr-too-wide services[0]
                                        | 'fd01::/107'                | warning service-cidr-too-wide services[0]
                                        | 10.96.0.0/16, 10.97.0.0/16  | error service-cidr-count services[1]
                                        | 10.96.0.0/16, 'fd01::/112', 'fd02::/112' | error service-cidr-count services[2]
            10.0.0.0/16                 | 'fd01::/108'                | error ip-family-mismatch services[0]
            '${POD_CIDR}'               |                             | error unrendered-template pods[0]
            bad, 10.0.0.0/16            | 10.0.0.0/16                 | error cidr-invalid pods[0], error pods-in-services pods[1]
            """)
    void ranges(String pods, String services, String expected) {
        assertFindings(network(pods == null ? "" : pods, services == null ? "" : services), expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "10.0.0.0",
                "10.0.0.0/33",
                "10.0.0/16",
                "10.0.0.256/24",
                "010.0.0.0/8",
                " 10.0.0.0/8",
                "10.0.0.0/255.0.0.0",
                "10.*.0.0/16",
                "10.0.0.1-9/24",
                "0x0a.0.0.0/8",
                "localhost/8",
                "fe80::%eth0/64",
                "fd00::/129",
                "fd00:::/64",
                "1::2::/64",
                "1:2:3/64",
                "10.0.0.0/-1",
                "10.0.0.0/16,10.1.0.0/16",
                "١٠.0.0.0/8"
            })
    void whatGoRefusesIsNoCidr(String text) {
        assertFindings(network("'" + text + "'", ""), "error cidr-invalid pods[0]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            host: '', port: 0                           |
            host: 192.0.2.1, port: 65535                |
            host: '2001:db8::1'                         |
            host: localhost                             |
            host: API.example.com.                      |
            host: 'https://0A1B.gr7.eks.amazonaws.com'  |
            host: 10.0.3.4                              | error endpoint-in-range controlPlaneEndpoint.host
            host: 'https://10.111.255.255'              | error endpoint-in-range controlPlaneEndpoint.host
            host: 'https://[fd00::5]'                   | error endpoint-in-range controlPlaneEndpoint.host
            host: 'api.example.com:6443'                | error endpoint-invalid controlPlaneEndpoint.host
            host: 'http://api.example.com'              | error endpoint-invalid controlPlaneEndpoint.host
            host: 192.0.2.256                           | error endpoint-invalid controlPlaneEndpoint.host
            port: 65536                                 | error endpoint-invalid controlPlaneEndpoint.port
            port: -1                                    | error endpoint-invalid controlPlaneEndpoint.port
            port: '6443'                                | error endpoint-invalid controlPlaneEndpoint.port
            """)
    void endpoints(String endpoint, String expected) {
        assertFindings(RANGES + ", controlPlaneEndpoint: {" + endpoint + "}", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            serviceDomain: cluster.local     |
            serviceDomain: Cluster.local     | error service-domain-invalid clusterNetwork.serviceDomain
            serviceDomain: cluster..local    | error service-domain-invalid clusterNetwork.serviceDomain
            serviceDomain: cluster.local.    | error service-domain-invalid clusterNetwork.serviceDomain
            pods: {cidrBlocks: 10.0.0.0/16}  | error invalid-value pods
            pods: [10.0.0.0/16]              | error invalid-value clusterNetwork.pods
            pods: {cidrBlock: [10.0.0.0/16]} | warning unknown-key clusterNetwork.pods.cidrBlock
            aLaterField: 1                   |
            """)
    void otherNetworkFields(String fields, String expected) {
        assertFindings("clusterNetwork: {" + fields + "}", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | a        |
            3 |          |
            3 | a b c    |
            5 | a b c    |
            4 | a b c d  | control-plane-even
            2 |          | control-plane-even
            3 | a        | control-plane-quorum
            3 | a b c!   | control-plane-quorum
            5 | a b      | control-plane-quorum
            4 | a b c    | control-plane-even control-plane-quorum
            """)
    void controlPlanes(int replicas, String domains, String rules) {
        String expected = rules == null
                ? null
                : rules.replace(" ", ",")
                        .replaceAll("[\\w-]+", "warning $0 topology.controlPlane.replicas")
                        .replace(",", ", ");
        assertFindings(
                "topology: {controlPlane: {replicas: " + replicas + "}}",
                expected,
                domains == null ? new String[0] : domains.split(" "));
    }

    @Test
    void topologyDomainsMustBePublishedOnceAnyAre() {
        String topology = "topology: {workers: {machineDeployments: [{failureDomain: a}, {failureDomain: x}],"
                + " machinePools: [{failureDomains: [z, b]}]}}";

        assertFindings(topology, null);
        assertFindings(
                topology,
                "error failure-domain-unknown topology.workers.machineDeployments[1].failureDomain,"
                        + " error failure-domain-unknown topology.workers.machinePools[0].failureDomains[0]",
                "a",
                "b!");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            topology: {controlPlane: {replicas: 0}}                       | error control-plane-replicas topology.controlPlane.replicas
            topology: {controlPlane: {replicas: '3'}}                     | error invalid-value topology.controlPlane.replicas
            topology: {workers: {machineDeployments: [{failureDomain: 1}]}} | error invalid-value topology.workers.machineDeployments[0].failureDomain
            clusterNetwork: {service: {}}                                 | warning unknown-key clusterNetwork.service
            """)
    void shapes(String spec, String expected) {
        assertFindings(spec, expected);
    }

    @Test
    void anEvenControlPlaneIsToldTheOddSizesBesideIt() {
        String cluster = Capi.LATEST
                .cluster(new Key("team", "prod"))
                .set("spec", Yaml.yaml("{topology: {controlPlane: {replicas: 4}}}"))
                .toString();

        assertThat(Checks.diagnostics(cluster)).singleElement().asString().contains("no more failures than 3; use 5");
    }

    @Test
    void overlapAgreesWithArithmetic() {
        Random random = new Random(5);
        for (int round = 0; round < 500; round++) {
            int podBits = 8 + random.nextInt(13);
            int serviceBits = 8 + random.nextInt(13);
            int pods = random.nextInt(1 << 21) >> podBits << podBits;
            int services = random.nextInt(1 << 21) >> serviceBits << serviceBits;
            int wider = Math.max(podBits, serviceBits);
            String expected = pods >> wider != services >> wider
                    ? null
                    : podBits <= serviceBits
                            ? "error pods-in-services pods[0]"
                            : "warning services-in-pods services[0]";

            assertFindings(network(cidr(pods, podBits), cidr(services, serviceBits)), expected);
        }
    }

    private static String cidr(int offset, int hostBits) {
        return "10." + (offset >> 16) + "." + (offset >> 8 & 255) + ".0/" + (32 - hostBits);
    }

    private static String network(String pods, String services) {
        return "clusterNetwork: {pods: {cidrBlocks: [" + pods + "]}, services: {cidrBlocks: [" + services + "]}}";
    }

    private static void assertFindings(String spec, String expected, String... domains) {
        for (ApiVersion version : ApiVersion.values()) {
            String cluster = new Capi(version)
                    .cluster(new Key("team", "prod"), domains)
                    .set("spec", Yaml.yaml("{" + spec + "}"))
                    .toString();
            String found = Checks.brief(cluster)
                    .replace(" spec.", " ")
                    .replaceAll("clusterNetwork\\.(\\w+)\\.cidrBlocks", "$1");

            assertThat(found).as(cluster).isEqualTo(expected == null ? "" : expected);
        }
    }
}
