package io.zonewarden.placement;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.ledger.ReservationResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@link Placer} makes of a Machine. */
public sealed interface PlacementDecision {
    List<String> warnings();

    /** Its domain is not ours to choose. */
    record LeftAlone(String reason, List<String> warnings) implements PlacementDecision {}

    /** @param steeredFrom the domain that it would have had without us, where that is known to be unfit; else "" */
    record Decided(Mode mode, ReservationResult result, String steeredFrom, List<String> warnings)
            implements PlacementDecision {
        /** For a Machine that is placed. */
        public Map<String, String> annotations() {
            Map<String, String> all = new LinkedHashMap<>();
            all.put(Marks.REASON, result.choice().reason());
            all.put(Marks.RESERVATION, result.reservation());
            all.put(Marks.STEERED_FROM, steeredFrom);
            all.values().removeIf(String::isEmpty);
            return all;
        }
    }
}
