package io.zonewarden.cluster.capi;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeStatusTest {
    @ParameterizedTest
    @CsvSource({
        "True,    05, false, READY",
        "True,    05, true,  CORDONED",
        "False,   00, false, STARTING",
        "False,   05, false, NOT_READY",
        "Unknown, 00, false, NOT_READY"
    })
    void readsANode(String ready, String minute, boolean unschedulable, NodeStatus.State expected) {
        assertThat(NodeStatus.ofNode(yaml("""
                metadata: {creationTimestamp: "2030-01-01T00:00:00Z"}
                spec: {unschedulable: %s}
                status:
                  conditions: [{type: Ready, status: "%s", lastTransitionTime: "2030-01-01T00:%s:00Z"}]
                """, unschedulable, ready, minute)).state())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "'', NodeReady,   Unknown, InspectionFailed,     00, AWAITED",
        "n,  NodeReady,   True,    NodeReady,            01, READY",
        "n,  Unrelated,   False,   Other,                01, READY",
        "n,  NodeReady,   False,   NodeNotReady,         00, STARTING",
        "n,  NodeReady,   False,   NodeNotReady,         05, NOT_READY",
        "n,  NodeReady,   Unknown, NodeReadyUnknown,     05, NOT_READY",
        "n,  NodeReady,   Unknown, ConnectionDown,       05, UNSEEN",
        "n,  NodeReady,   False,   NodeDeleted,          05, MISSING",
        "n,  NodeHealthy, Unknown, NodeConditionsFailed, 05, NOT_READY",
        "n,  NodeHealthy, Unknown, NodeInspectionFailed, 05, UNSEEN",
        "n,  NodeHealthy, False,   NodeNotFound,         05, MISSING"
    })
    void readsAMachine(
            String node, String type, String status, String reason, String minute, NodeStatus.State expected) {
        assertThat(NodeStatus.ofMachine(yaml("""
                status:
                  nodeRef: {name: "%s"}
                  lastUpdated: "2030-01-01T00:00:00Z"
                  conditions: [{type: %s, status: "%s", reason: %s, lastTransitionTime: "2030-01-01T00:%s:00Z"}]
                """, node, type, status, reason, minute))
                        .state())
                .isEqualTo(expected);
    }
}
