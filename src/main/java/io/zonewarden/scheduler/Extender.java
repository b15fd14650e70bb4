package io.zonewarden.scheduler;

import io.zonewarden.capi.Fleet;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.policy.Policies;
import java.time.Clock;

/** Answers a call from caches alone. */
record Extender(Fleet fleet, Policies policies, BackOffs backOffs, Mode defaultMode, Clock clock) {
    byte[] answer(Call call, byte[] body) {
        ExtenderArgs args = ExtenderArgs.read(body);
        Zones zones = zonesOf(call.cluster());
        return switch (call.verb()) {
            case FILTER -> Answers.filter(args, zones);
            case PRIORITIZE -> Answers.prioritize(args, zones);
        };
    }

    private Zones zonesOf(Key key) {
        PlacementPolicy policy = policies.of(key);
        return fleet.clusters()
                .cache()
                .get(key)
                .filter(cluster -> policy.mode().orElse(defaultMode) == Mode.ASSIGN)
                .map(cluster -> new Zones(
                        cluster.domainNames(), policy, backOffs.of(key), fleet.machinesOf(key), clock.instant()))
                .orElse(Zones.NEUTRAL);
    }
}
