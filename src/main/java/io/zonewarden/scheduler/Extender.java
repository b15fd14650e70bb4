package io.zonewarden.scheduler;

import io.netty.buffer.ByteBuf;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.snapshot.CachedSnapshots;

/** Answers a call from caches alone. */
record Extender(CachedSnapshots snapshots) {
    ByteBuf answer(Call call, byte[] body) {
        ExtenderArgs args = ExtenderArgs.read(body);
        Zones zones = zonesOf(call.cluster());
        return switch (call.verb()) {
            case FILTER -> Answers.filter(args, zones);
            case PRIORITIZE -> Answers.prioritize(args, zones);
        };
    }

    private Zones zonesOf(Key key) {
        return snapshots
                .read(key)
                .filter(snapshot -> snapshot.context().mode().assigns())
                .map(snapshot -> new Zones(
                        snapshot.cluster().domainNames(),
                        snapshot.policy(),
                        BackOffs.in(snapshot.context()),
                        snapshot.machines(),
                        snapshot.now()))
                .orElse(Zones.NEUTRAL);
    }
}
