package io.zonewarden.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterOwnershipTest {
    private static final Cluster CLUSTER = Cluster.of(yaml("{metadata: {name: prod, uid: new}}"));
    private static final String CURRENT = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod, uid: new}";
    private static final String OTHER = "{apiVersion: example.com/v1, kind: Cluster, name: db, uid: db}";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod, uid: old}",
                "{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: prod, uid: new}",
                "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: copied-from, uid: x}"
            })
    void replacesAStaleReferenceAndKeepsOtherOwners(String stale) {
        JsonNode object = yaml("{metadata: {resourceVersion: '7', ownerReferences: [%s, %s]}}", OTHER, stale);

        assertThat(ClusterOwnership.patch(object, CLUSTER))
                .contains(yaml("{metadata: {resourceVersion: '7', ownerReferences: [%s, %s]}}", OTHER, CURRENT));
    }

    @Test
    void leavesACurrentReferenceAndDoesNotUndoAnOrphaning() {
        Cluster deleting = Cluster.of(yaml("{metadata: {name: prod, uid: new, deletionTimestamp: now}}"));

        assertThat(ClusterOwnership.patch(yaml("{metadata: {ownerReferences: [%s]}}", CURRENT), CLUSTER))
                .isEmpty();
        assertThat(ClusterOwnership.patch(yaml("{metadata: {}}"), deleting)).isEmpty();
    }
}
