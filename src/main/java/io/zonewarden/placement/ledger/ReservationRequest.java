package io.zonewarden.placement.ledger;

import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Instant;

/**
 * A request for one Machine's domain.
 *
 * @param id the id that its reservation will have
 * @param controller as in {@link Reservation}
 * @param binding false for a dry run or Audit mode, which reserve nothing
 * @param verified the cluster's own state bears it out, so it is no forgery
 * @param deadline when to stop waiting for the ledger
 */
public record ReservationRequest(
        String id,
        PlacementConstraints constraints,
        SpreadGroup group,
        String machineName,
        String controller,
        boolean binding,
        boolean verified,
        Instant deadline) {}
