package io.zonewarden.cluster.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both write a Cluster's failure domains. The right column is what Cluster API v1.14.0 was seen to write. */
class SameAsClusterApiTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{name: b, controlPlane: false}, {name: a, attributes: {k: v}}] | [{attributes: {k: v}, controlPlane: false, name: a}, {controlPlane: false, name: b}]
            null | null
            """)
    void weWriteWhatItWrites(String published, String written) {
        InfraCluster infrastructure = InfraCluster.of(yaml("{status: {failureDomains: %s}}", published));
        JsonNode cluster = yaml("{status: {phase: Provisioned, failureDomains: [{name: old}]}}");

        assertThat(FailureDomain.statusPatch(cluster, infrastructure.domains()).path("status"))
                .isEqualTo(yaml("{failureDomains: %s}", written));
    }
}
