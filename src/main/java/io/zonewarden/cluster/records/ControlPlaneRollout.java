package io.zonewarden.cluster.records;

import io.zonewarden.platform.json.Json;
import java.time.Instant;

/**
 * A rollout of a control plane that we have asked for. It stays for as long as its cause does, so we ask only once.
 *
 * @param cause "" for none
 * @param rolling it has yet to be seen to end
 */
public record ControlPlaneRollout(String cause, Instant at, boolean rolling) {
    public static final ControlPlaneRollout NONE = new ControlPlaneRollout("", Instant.EPOCH, false);
    public static final RecordKind<ControlPlaneRollout> RECORDS = RecordKind.ofJson(
            "rollouts",
            "rollout",
            NONE,
            json -> new ControlPlaneRollout(
                    Json.text(json, "cause"),
                    Json.instant(json.path("at")).orElse(Instant.EPOCH),
                    json.path("rolling").booleanValue()),
            rollout -> Json.object()
                    .put("cause", rollout.cause)
                    .put("at", rollout.at.toString())
                    .put("rolling", rollout.rolling));
}
