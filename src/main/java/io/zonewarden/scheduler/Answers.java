package io.zonewarden.scheduler;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.zonewarden.platform.json.Json;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The bodies that kube-scheduler expects back. */
final class Answers {
    private static final byte[] NODES_START = ",\"Nodes\":{\"items\":[".getBytes(StandardCharsets.UTF_8);
    private static final byte[] NODES_END = "]}}".getBytes(StandardCharsets.UTF_8);

    private Answers() {}

    /**
     * An ExtenderFilterResult. Preempting pods would not lift a cordon, so what is dropped is unresolvable. It overwrites
     * the body that {@code args} was read from.
     */
    static ByteBuf filter(ExtenderArgs args, NodeScorer scorer) {
        ObjectNode result = Json.object().put("Error", "");
        ArrayNode names = result.putArray("NodeNames");
        ObjectNode dropped = result.putObject("FailedAndUnresolvableNodes");
        List<ByteBuffer> nodes = new ArrayList<>();
        boolean dropping = scorer.canAvoidCordons(args.candidates());
        for (CandidateNode node : args.candidates()) {
            if (dropping && scorer.isCordoned(node)) {
                dropped.put(node.name(), "failure domain " + scorer.domainOf(node) + " is cordoned");
            } else {
                names.add(node.name());
                node.json().ifPresent(nodes::add);
            }
        }
        return args.whole() ? withNodes(Json.bytes(result), nodes) : Unpooled.wrappedBuffer(Json.bytes(result));
    }

    /** A HostPriorityList. */
    static ByteBuf prioritize(ExtenderArgs args, NodeScorer scorer) {
        ArrayNode scores = Json.array();
        args.candidates()
                .forEach(node -> scores.addObject().put("Host", node.name()).put("Score", scorer.score(node)));
        return Unpooled.wrappedBuffer(Json.bytes(scores));
    }

    /** The scheduler goes on with the Nodes that we return, so each is returned byte for byte. */
    private static ByteBuf withNodes(byte[] object, List<ByteBuffer> nodes) {
        return Unpooled.wrappedBuffer(
                Unpooled.wrappedBuffer(object, 0, object.length - 1),
                Unpooled.wrappedBuffer(NODES_START),
                nodes.isEmpty() ? Unpooled.EMPTY_BUFFER : joinInPlace(nodes),
                Unpooled.wrappedBuffer(NODES_END));
    }

    /** Closes the Nodes up where they lie in the call's body, since a copy would double the call's memory. */
    private static ByteBuf joinInPlace(List<ByteBuffer> nodes) {
        ByteBuffer first = nodes.get(0);
        ByteBuf body = Unpooled.wrappedBuffer(first.duplicate().clear()).setIndex(first.position(), first.limit());
        for (ByteBuffer node : nodes.subList(1, nodes.size())) {
            body.writeByte(',').writeBytes(body, node.position(), node.remaining());
        }
        return body;
    }
}
