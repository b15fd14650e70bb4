package io.zonewarden.cluster.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterOwnershipTest {
    @ParameterizedTest
    @CsvSource({"zonewarden, false, Other", "kubectl, false, Other Cluster", "zonewarden, true, Other Cluster"})
    void onlyTheReferenceThatWeWroteIsRemoved(String manager, boolean controller, String left) {
        ObjectNode policy = yaml("""
                metadata:
                  ownerReferences:
                    - {apiVersion: example.com/v1, kind: Other}
                    - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, controller: %s}
                  managedFields: [{manager: %s, fieldsV1: {"f:metadata": {"f:ownerReferences": {}}}}]
                """, controller, manager);

        assertThat(ClusterOwnership.removedFrom(policy).findValuesAsText("kind"))
                .containsExactly(left.split(" "));
    }
}
