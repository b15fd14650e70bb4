package io.zonewarden.cluster.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureDomainTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a                           | must be a map or a list
            [{controlPlane: true}]      | needs a name
            [{name: a}, {name: a}]      | lists a twice
            {a: {controlPlane: "true"}} | must be true or false
            """)
    void refusesWhatItWouldHaveToGuessAt(String domains, String message) {
        assertThatThrownBy(() -> read(domains)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1beta2 | {phase: P, failureDomains: [{name: a}]} | []      | {failureDomains: null}
            v1beta2 | {failureDomains: [{name: a}]}           | []      | null
            v1beta2 | {phase: P}                              | {a: {}} | {failureDomains: [{name: a, controlPlane: false}]}
            v1beta1 | {failureDomains: {a: {controlPlane: false, attributes: {k: v}}, b: {}}} | {a: {}} \
            | {failureDomains: {a: {attributes: null}, b: null}}
            """)
    void patchesOnlyTheDomainsAndOnlyTheVersionThatWasRead(String version, String status, String to, String patch) {
        JsonNode cluster = yaml(
                "{apiVersion: cluster.x-k8s.io/%s, metadata: {resourceVersion: '7'}, status: %s}", version, status);

        assertThat((Object) FailureDomain.statusPatch(cluster, read(to)))
                .isEqualTo(yaml("{metadata: {resourceVersion: '7'}, status: %s}", patch));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {cluster.x-k8s.io/v1beta1: v1alpha4_v1beta2_v1beta1}                | v1beta2
            {cluster.x-k8s.io/v1beta1: v1, cluster.x-k8s.io/v1beta2: v1alpha1}  | v1alpha1
            {cluster.x-k8s.io/v1beta2: v1beta9_v1beta10}                        | v1beta10
            {other: v1}                                                         |
            """)
    void areReadAtTheVersionThatTheContractLabelNames(String labels, String version) {
        assertThat(ProviderKinds.contractVersion(yaml(labels)).orElse(null)).isEqualTo(version);
    }

    private static List<FailureDomain> read(String domains) {
        return FailureDomain.listOf(yaml("{domains: %s}", domains).path("domains"));
    }
}
