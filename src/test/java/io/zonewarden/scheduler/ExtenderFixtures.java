package io.zonewarden.scheduler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.util.List;

/** Objects and bodies that the extender's tests share. */
final class ExtenderFixtures {
    private ExtenderFixtures() {}

    static ObjectNode machine(Key cluster, String node, String domain) {
        ObjectNode machine = Capi.in(domain, Capi.LATEST.machine(cluster, "of-" + node));
        machine.withObject("/status/nodeRef").put("name", node);
        return machine;
    }

    /** With no zone label when the zone is "". */
    static ObjectNode node(String name, String zone) {
        ObjectNode node = Json.object().put("apiVersion", "v1").put("kind", "Node");
        node.putObject("metadata").put("name", name);
        if (!zone.isEmpty()) {
            node.withObject("/metadata/labels").put("topology.kubernetes.io/zone", zone);
        }
        node.withObject("/status/allocatable")
                .put("pods", "110")
                .put("cpu", "8")
                .put("memory", "32Gi");
        return node;
    }

    static byte[] wholeNodes(List<ObjectNode> nodes) {
        ObjectNode args = Json.object().putNull("NodeNames");
        args.withArray("/Nodes/items").addAll(nodes);
        return Json.bytes(args);
    }

    static byte[] names(List<String> nodes) {
        ObjectNode args = Json.object().putNull("Nodes");
        nodes.forEach(args.putArray("NodeNames")::add);
        return Json.bytes(args);
    }
}
