package io.zonewarden.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.time.Instant;
import java.util.Optional;

/**
 * One policy's cordon of a domain.
 *
 * @param source the policy, as {@link PolicySource#name}
 * @param drain the domain's workers are to be moved out too
 * @param reason "" when none was given
 */
public record Cordon(String domain, String source, boolean drain, Optional<Instant> until, String reason) {
    /** What an entry of {@code spec.domains} asks for, whether or not its time is over. */
    public static Optional<Cordon> of(JsonNode entry, String source) {
        boolean drain = entry.path("drain").booleanValue();
        return drain || entry.path("cordoned").booleanValue()
                ? Optional.of(new Cordon(
                        Json.text(entry, "name"),
                        source,
                        drain,
                        Json.instant(entry.path("until")),
                        Json.text(entry, "reason")))
                : Optional.empty();
    }

    public boolean holdsAt(Instant time) {
        return until.map(time::isBefore).orElse(true);
    }

    /** Its end and its reason, to follow a sentence: " until 2027-01-05T06:00:00Z (power work)". */
    public String terms() {
        return until.map(end -> " until " + end).orElse("") + (reason.isEmpty() ? "" : " (" + reason + ")");
    }

    /** "drained by FleetPolicy eu until 2027-01-05T06:00:00Z (power work)". */
    public String describe() {
        return (drain ? "drained by " : "cordoned by ") + source + terms();
    }
}
