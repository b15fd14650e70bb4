package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One policy's cordon of a domain.
 *
 * @param source the policy, as {@link PolicySource#name}
 * @param drain the domain's workers are to be moved out too
 * @param reason "" when none was given
 */
public record Cordon(String domain, String source, boolean drain, Optional<Instant> until, String reason) {
    /** What an entry of {@code spec.domains} asks for, whether or not its time is over. A drain comes first. */
    public static List<Cordon> allIn(JsonNode entry, String source) {
        Optional<Cordon> drain = drainIn(entry, source);
        Optional<Cordon> cordon = cordonIn(entry, source).filter(own -> !drain.equals(Optional.of(own.asDrain())));
        return Stream.concat(drain.stream(), cordon.stream()).toList();
    }

    public static Optional<Cordon> cordonIn(JsonNode entry, String source) {
        if (!entry.path("cordoned").booleanValue()) {
            return Optional.empty();
        }
        return Optional.of(
                new Cordon(Json.text(entry, "name"), source, false, end(entry, "until"), Json.text(entry, "reason")));
    }

    public static Optional<Cordon> drainIn(JsonNode entry, String source) {
        if (!entry.path("drain").booleanValue()) {
            return Optional.empty();
        }
        Optional<Instant> until = Stream.of("until", "drainUntil")
                .flatMap(field -> end(entry, field).stream())
                .min(Comparator.naturalOrder());
        String reason = Json.text(entry, entry.has("drainReason") ? "drainReason" : "reason");
        return Optional.of(new Cordon(Json.text(entry, "name"), source, true, until, reason));
    }

    public boolean outlasts(Cordon other) {
        return other.until.filter(this::holdsAt).isPresent();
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

    private Cordon asDrain() {
        return new Cordon(domain, source, true, until, reason);
    }

    /** Whoever wrote an end that cannot be read did not mean "for ever", so it counts as past. */
    private static Optional<Instant> end(JsonNode entry, String field) {
        return entry.hasNonNull(field)
                ? Optional.of(Json.instant(entry.get(field)).orElse(Instant.EPOCH))
                : Optional.empty();
    }
}
