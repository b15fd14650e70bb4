package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One policy's closing of a domain.
 *
 * @param source the policy, as {@link PolicySource#name}
 * @param reason "" when none was given
 */
public record Cordon(String domain, String source, Kind kind, Optional<Instant> until, String reason) {
    /** Strongest first. */
    public enum Kind {
        /** The domain is treated as out. It closes the domain only through its Outage, which a real one elsewhere can end. */
        SHIFT("shift", "shifted"),
        /** The domain's workers are to be moved out too. */
        DRAIN("drain", "drained"),
        CORDON("cordoned", "cordoned");

        private final String field;
        private final String participle;

        Kind(String field, String participle) {
            this.field = field;
            this.participle = participle;
        }

        /** In an entry of {@code spec.domains}. Its own end and reason, beside a longer one's, are that with Until and Reason. */
        public String field() {
            return field;
        }
    }

    /** What an entry of {@code spec.domains} asks for, strongest first, whether or not its time is over. */
    public static List<Cordon> allIn(JsonNode entry, String source) {
        List<Cordon> all = new ArrayList<>();
        Arrays.stream(Kind.values()).forEach(kind -> in(entry, source, kind).ifPresent(all::add));
        // A drain is a cordon too.
        in(entry, source, Kind.DRAIN)
                .ifPresent(
                        drain -> all.remove(new Cordon(drain.domain, source, Kind.CORDON, drain.until, drain.reason)));
        return all;
    }

    public static Optional<Cordon> in(JsonNode entry, String source, Kind kind) {
        if (!entry.path(kind.field).booleanValue()) {
            return Optional.empty();
        }
        Optional<Instant> until = Stream.of("until", kind.field + "Until")
                .flatMap(field -> end(entry, field).stream())
                .min(Comparator.naturalOrder());
        String reason = Json.text(entry, entry.has(kind.field + "Reason") ? kind.field + "Reason" : "reason");
        return Optional.of(new Cordon(Json.text(entry, "name"), source, kind, until, reason));
    }

    public boolean drain() {
        return kind == Kind.DRAIN;
    }

    public boolean shift() {
        return kind == Kind.SHIFT;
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
        return kind.participle + " by " + source + terms();
    }

    /** Whoever wrote an end that cannot be read did not mean "for ever", so it counts as past. */
    private static Optional<Instant> end(JsonNode entry, String field) {
        return entry.hasNonNull(field)
                ? Optional.of(Json.instant(entry.get(field)).orElse(Instant.EPOCH))
                : Optional.empty();
    }
}
