package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One row of {@link Pins}.
 *
 * @param kind of an InfraMachine; it may end in "*"
 * @param lifts it takes the earlier rows of this field out of the table, for this kind
 * @param perZone the field is a list in which each value stands for one zone
 * @param unless a field that makes this one harmless, or ""
 */
record PinRule(String kind, String field, boolean lifts, boolean perZone, String unless) {
    static final String FORM = "write KIND spec.FIELD to add a pin, or KIND !spec.FIELD to lift one";

    private static final String STEP = "\\.([\\w-]+)(?:\\[(\\w+)=([^\\]\\s]+)])?";
    private static final Pattern STEPS = Pattern.compile(STEP);
    private static final Pattern ROW = Pattern.compile("(?<kind>\\w*\\*|\\w+)\\s+(?<lifts>!?)(?<field>spec(?:" + STEP
            + ")*)(?:\\s+(?<perZone>per-zone)|\\s+unless\\s+(?<unless>spec(?:" + STEP + ")+))?");

    static Optional<PinRule> parse(String text) {
        Matcher row = ROW.matcher(text);
        if (!row.matches()) {
            return Optional.empty();
        }
        return Optional.of(new PinRule(
                machineKind(row.group("kind")),
                row.group("field"),
                !row.group("lifts").isEmpty(),
                row.group("perZone") != null,
                Objects.requireNonNullElse(row.group("unless"), "")));
    }

    /** @param other the kind of an InfraMachine, or of its template */
    boolean appliesTo(String other) {
        return kind.endsWith("*") ? other.startsWith(kind.replace("*", "")) : kind.equals(machineKind(other));
    }

    boolean pins(JsonNode spec, int domains) {
        if (!unless.isEmpty() && select(spec, unless).anyMatch(PinRule::isSet)) {
            return false;
        }
        return select(spec, field).filter(PinRule::isSet).anyMatch(value -> !perZone || missesADomain(value, domains));
    }

    private static boolean missesADomain(JsonNode values, int domains) {
        boolean wildcard = Json.strings(values).stream().anyMatch(value -> value.contains("*") || value.contains("?"));
        return !wildcard && values.size() < Math.max(2, domains);
    }

    /** A step into a list goes into each of its items. */
    private static Stream<JsonNode> select(JsonNode spec, String path) {
        Stream<JsonNode> found = Stream.of(spec);
        for (MatchResult step : STEPS.matcher(path).results().toList()) {
            found = found.flatMap(PinRule::items).map(parent -> parent.path(step.group(1)));
            if (step.group(2) != null) {
                List<String> wanted = List.of(step.group(3).split("\\|"));
                found = found.flatMap(PinRule::items).filter(item -> wanted.contains(Json.text(item, step.group(2))));
            }
        }
        return found;
    }

    private static Stream<JsonNode> items(JsonNode node) {
        return node.isArray() ? node.valueStream() : Stream.of(node);
    }

    /** Go writes unset fields as "", 0, false, or objects of those. */
    private static boolean isSet(JsonNode node) {
        return node.isContainerNode()
                ? node.valueStream().anyMatch(PinRule::isSet)
                : node.asBoolean() || !Json.text(node).isEmpty();
    }

    private static String machineKind(String kind) {
        return kind.replaceFirst("Template$", "");
    }
}
