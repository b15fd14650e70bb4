package io.zonewarden.scheduler;

import io.netty.buffer.ByteBuf;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.platform.json.Key;

/** Answers a call from caches alone. */
record Extender(CachedClusters clusters) {
    ByteBuf answer(ExtenderCall call, byte[] body) {
        ExtenderArgs args = ExtenderArgs.read(body);
        NodeScorer scorer = scorerOf(call.cluster());
        return switch (call.verb()) {
            case FILTER -> Answers.filter(args, scorer);
            case PRIORITIZE -> Answers.prioritize(args, scorer);
        };
    }

    private NodeScorer scorerOf(Key key) {
        return clusters.read(key)
                .filter(state -> state.context().mode().assigns())
                .map(state -> new NodeScorer(
                        state.cluster().domainNames(),
                        state.policy(),
                        state.context().backOffs(),
                        state.machines(),
                        state.now()))
                .orElse(NodeScorer.NEUTRAL);
    }
}
