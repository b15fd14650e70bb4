package io.zonewarden.webhook;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The answer to a review.
 *
 * @param warnings shown to the caller, by kubectl for instance
 * @param audit annotations for the audit log; the API server puts the webhook's name before each key
 */
public record Verdict(Outcome outcome, List<String> warnings, Map<String, String> audit) {
    private static final Verdict ALLOW = new Verdict(new Allowed(JsonPatch.NONE), List.of(), Map.of());

    public sealed interface Outcome {}

    public record Allowed(JsonPatch patch) implements Outcome {}

    /** The code and reason are those of a Kubernetes Status. */
    public record Denied(int code, String reason, String message, List<Cause> causes) implements Outcome {}

    /** One entry of {@code status.details.causes}. */
    public record Cause(String reason, String field, String message) {}

    public static Verdict allow() {
        return ALLOW;
    }

    public static Verdict patch(JsonPatch patch) {
        return new Verdict(new Allowed(patch), List.of(), Map.of());
    }

    /** The object is well formed, and policy refuses it. */
    public static Verdict forbid(String message) {
        return new Verdict(new Denied(403, "Forbidden", message, List.of()), List.of(), Map.of());
    }

    /** The object is wrong. kubectl prints the causes, when there are any, in place of the message. */
    public static Verdict invalid(String message, List<Cause> causes) {
        return new Verdict(new Denied(422, "Invalid", message, List.copyOf(causes)), List.of(), Map.of());
    }

    public Verdict warn(String warning) {
        return warn(List.of(warning));
    }

    public Verdict warn(List<String> more) {
        List<String> all = new ArrayList<>(warnings);
        all.addAll(more);
        return new Verdict(outcome, List.copyOf(all), audit);
    }

    public Verdict audit(String key, String value) {
        Map<String, String> all = new LinkedHashMap<>(audit);
        all.put(key, value);
        return new Verdict(outcome, warnings, all);
    }

    public boolean allowed() {
        return outcome instanceof Allowed;
    }
}
