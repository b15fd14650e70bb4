package io.zonewarden.placement;

import io.zonewarden.placement.ledger.Grant;
import io.zonewarden.policy.Mode;
import java.util.List;

/** What {@link Placer} makes of a Machine. */
sealed interface Decision {
    List<String> warnings();

    /** Its domain is not ours to choose. */
    record LeftAlone(String reason, List<String> warnings) implements Decision {}

    record Decided(Mode mode, Grant grant, List<String> warnings) implements Decision {}
}
