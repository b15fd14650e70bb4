package io.zonewarden.placement.ledger;

import io.zonewarden.placement.rule.Choice;
import java.util.Optional;

/**
 * The answer to a {@link ReservationRequest}.
 *
 * @param reservation its id; "" when nothing was reserved
 * @param caveat why other replicas do not know of this choice, or it of theirs
 */
public record ReservationResult(Choice choice, String reservation, Optional<String> caveat) {}
