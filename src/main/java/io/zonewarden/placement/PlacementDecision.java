package io.zonewarden.placement;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.placement.ledger.ReservationResult;
import io.zonewarden.placement.rule.PoolOrigin;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@link Placer} makes of a Machine. */
public sealed interface PlacementDecision {
    List<String> warnings();

    /** Its domain is not ours to choose. */
    record LeftAlone(String reason, List<String> warnings) implements PlacementDecision {}

    /** @param steeredFrom the domain that it would have had without us, where that is known to be unfit; else "" */
    record Decided(Mode mode, ReservationResult grant, String steeredFrom, List<String> warnings)
            implements PlacementDecision {
        /** For a Machine that is placed. */
        public Map<String, String> annotations() {
            Map<String, String> all = new LinkedHashMap<>();
            all.put(PlacementAnnotations.REASON, grant.choice().reason());
            all.put(Reservation.ANNOTATION, grant.reservation());
            all.put(PoolOrigin.STEERED_FROM, steeredFrom);
            all.values().removeIf(String::isEmpty);
            return all;
        }
    }
}
