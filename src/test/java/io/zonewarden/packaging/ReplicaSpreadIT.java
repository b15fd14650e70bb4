package io.zonewarden.packaging;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The shipped Deployment under the real scheduler and controllers. No kubelet runs, so the test taints the dead Node. */
class ReplicaSpreadIT {
    private static final Resource PODS = new Resource("", "v1", "pods");

    @AutoClose
    private ControlPlane plane;

    @Test
    void theReplicasAreInTwoZonesAndLeaveADeadNode() throws IOException {
        plane = ControlPlane.shared();
        // The Node in b is the smallest, so the scheduler would not choose it for its room.
        Map.of("a1", 64, "a2", 64, "a3", 64, "b1", 2).forEach(this::createNode);
        plane.kubectl("taint", "nodes", "--all", "node.kubernetes.io/not-ready-");
        new Installation(plane);
        // The eviction controller uses an index of pods that the DaemonSet controller adds.
        plane.startControllerManager(
                "daemonset", "deployment", "replicaset", "resourcequota", "taint-eviction-controller");
        plane.start("kube-scheduler", "--kubeconfig=" + plane.kubeconfig(), "--leader-elect=false", "--secure-port=0");
        eventually(() -> assertThat(nodes()).hasSize(2).allMatch(node -> !node.isEmpty()));
        assertThat(nodes()).containsOnlyOnce("b1");
        assertThat(pods().get(0).findValuesAsText("tolerationSeconds")).containsExactly("5", "5");

        plane.kubectl(
                "taint",
                "node",
                "b1",
                "node.kubernetes.io/unreachable:NoSchedule",
                "node.kubernetes.io/unreachable:NoExecute");

        eventually(() -> assertThat(nodes()).hasSize(2).doesNotHaveDuplicates().allMatch(node -> node.startsWith("a")));
    }

    private void createNode(String name, int cores) {
        Capi.create(plane.api(), yaml("""
                apiVersion: v1
                kind: Node
                metadata:
                  name: %1$s
                  labels: {kubernetes.io/hostname: %1$s, topology.kubernetes.io/zone: %2$s}
                status:
                  allocatable: {cpu: "%3$d", memory: %3$dGi, pods: "9"}
                """, name, name.charAt(0), cores));
    }

    private List<String> nodes() {
        return pods().stream().map(pod -> Json.text(pod.at("/spec/nodeName"))).toList();
    }

    private List<JsonNode> pods() {
        return plane.api().list(PODS, Selection.in(Installation.NAMESPACE), pod -> pod).stream()
                .filter(pod -> !pod.path("metadata").has("deletionTimestamp"))
                .toList();
    }
}
