package io.zonewarden.cluster.domains;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.InfraCluster;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DomainSyncTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | status: {}                                                  | ready: true
            true  | status: {}                                                  | initialization: {provisioned: true}
            false | status: {}                                                  | ready: false
            true  | status: {infrastructureReady: true}                         | ready: false
            true  | status: {initialization: {infrastructureProvisioned: true}} | ready: false
            false | spec: {paused: true}                                        | ready: true
            false | metadata: {annotations: {cluster.x-k8s.io/paused: ""}}      | ready: true
            false | status: {failureDomains: [{name: b}, {name: a, controlPlane: false, attributes: {}}]} | ready: true
            true  | status: {failureDomains: {a: {controlPlane: true}, b: {}}}  | ready: true
            true  | status: {failureDomains: {a: {attributes: {k: v}}, b: {}}}  | ready: true
            """)
    void copiesWhenClusterApiWouldAndTheMeaningDiffers(boolean due, String cluster, String source) {
        assertThat(DomainSync.isDue(
                        Cluster.of(yaml("{%s}", cluster)),
                        InfraCluster.of(yaml("{status: {failureDomains: {a: {}, b: {}}, %s}}", source))))
                .isEqualTo(due);
    }
}
