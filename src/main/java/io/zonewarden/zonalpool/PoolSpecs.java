package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.webhook.Verdict;
import java.util.List;

/** What the webhook says of a ZonalPool without asking a cluster, for {@code check}. */
public final class PoolSpecs {
    private PoolSpecs() {}

    public static List<Verdict.Cause> faults(JsonNode pool) {
        return PoolRules.faults(new ZonalPool(pool));
    }

    public static List<String> warnings(JsonNode pool) {
        return PoolRules.warnings(new ZonalPool(pool));
    }
}
