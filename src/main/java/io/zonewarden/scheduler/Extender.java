package io.zonewarden.scheduler;

import io.netty.buffer.ByteBuf;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.placement.rule.PlacementConstraints;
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
        return clusters.context(key)
                .filter(context -> context.mode().assigns())
                .map(context -> new NodeScorer(
                        context.cluster().domainNames(),
                        context.policy(),
                        context.backOffs(),
                        PlacementConstraints.of(context).out().keySet(),
                        clusters.clusterApi().machinesOf(key),
                        context.now()))
                .orElse(NodeScorer.NEUTRAL);
    }
}
