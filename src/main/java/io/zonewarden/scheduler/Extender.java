package io.zonewarden.scheduler;

import io.netty.buffer.ByteBuf;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.platform.json.Key;

/** Answers a call from caches alone. */
record Extender(CachedClusters clusters) {
    ByteBuf answer(Call call, byte[] body) {
        ExtenderArgs args = ExtenderArgs.read(body);
        Zones zones = zonesOf(call.cluster());
        return switch (call.verb()) {
            case FILTER -> Answers.filter(args, zones);
            case PRIORITIZE -> Answers.prioritize(args, zones);
        };
    }

    private Zones zonesOf(Key key) {
        return clusters.read(key)
                .filter(state -> state.context().mode().assigns())
                .map(state -> new Zones(
                        state.cluster().domainNames(),
                        state.policy(),
                        state.context().backOffs(),
                        state.machines(),
                        state.now()))
                .orElse(Zones.NEUTRAL);
    }
}
