package io.zonewarden.scheduler;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The bodies that kube-scheduler expects back. */
final class Answers {
    private static final byte[] NODES_START = ",\"Nodes\":{\"items\":[".getBytes(StandardCharsets.UTF_8);
    private static final byte[] NODES_END = "]}}".getBytes(StandardCharsets.UTF_8);

    private Answers() {}

    /** An ExtenderFilterResult. Preempting pods would not lift a cordon, so what is dropped is unresolvable. */
    static byte[] filter(ExtenderArgs args, Zones zones) {
        ObjectNode result = Json.object().put("Error", "");
        ArrayNode names = result.putArray("NodeNames");
        ObjectNode dropped = result.putObject("FailedAndUnresolvableNodes");
        List<ByteBuffer> nodes = new ArrayList<>();
        boolean dropping = zones.canAvoidCordons(args.candidates());
        for (Candidate node : args.candidates()) {
            if (dropping && zones.isCordoned(node)) {
                dropped.put(node.name(), "failure domain " + zones.domainOf(node) + " is cordoned");
            } else {
                names.add(node.name());
                node.json().ifPresent(nodes::add);
            }
        }
        return args.whole() ? withNodes(Json.bytes(result), nodes) : Json.bytes(result);
    }

    /** A HostPriorityList. */
    static byte[] prioritize(ExtenderArgs args, Zones zones) {
        ArrayNode scores = Json.array();
        args.candidates()
                .forEach(node -> scores.addObject().put("Host", node.name()).put("Score", zones.score(node)));
        return Json.bytes(scores);
    }

    /** The scheduler goes on with the Nodes that we return, so each is copied byte for byte. */
    private static byte[] withNodes(byte[] object, List<ByteBuffer> nodes) {
        int commas = Math.max(0, nodes.size() - 1);
        int nodeBytes = nodes.stream().mapToInt(ByteBuffer::remaining).sum();
        int open = object.length - 1;
        byte[] bytes = Arrays.copyOf(object, open + NODES_START.length + nodeBytes + commas + NODES_END.length);
        ByteBuffer result = ByteBuffer.wrap(bytes);
        result.position(open).put(NODES_START);
        for (int i = 0; i < nodes.size(); i++) {
            if (i > 0) {
                result.put((byte) ',');
            }
            result.put(nodes.get(i).duplicate());
        }
        result.put(NODES_END);
        return bytes;
    }
}
