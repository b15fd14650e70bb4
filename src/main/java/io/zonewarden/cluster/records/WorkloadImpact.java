package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * What an outage does to the applications of a workload cluster.
 *
 * @param notLookedAfter why its pods cannot be seen, or ""
 * @param shortage counts the workloads that lack pods
 * @param podsLeft in a shift, those that are still in the domain
 * @param affected those that are short, and then those that were
 */
public record WorkloadImpact(
        String notLookedAfter, OutageStatus.Shortage shortage, int podsMissing, int podsLeft, List<Affected> affected) {
    public static final int MAX_AFFECTED = 50;

    /**
     * @param name as "Deployment shop/web"
     * @param left its pods that are still in a shifted domain
     * @param lowest the fewest Ready pods that it was seen with
     * @param reason one word for what we cannot help, or "" if its pods are on their way
     * @param message the cause and the remedy
     */
    public record Affected(String name, int ready, int desired, int left, int lowest, String reason, String message) {
        public Affected {
            name = Text.truncate(Text.printable(name), OutageStatus.MAX_MESSAGE);
            message = Text.truncate(Text.printable(message), OutageStatus.MAX_MESSAGE);
        }

        public Affected withLowest(int fewest) {
            return new Affected(name, ready, desired, left, fewest, reason, message);
        }

        public boolean isShort() {
            return ready < desired;
        }

        public String describe() {
            return name + " has " + ready + " of " + Text.count(desired, "pod")
                    + (left == 0 ? "" : ", and " + left + " in the domain") + (message.isEmpty() ? "" : ": " + message)
                    + ".";
        }
    }

    public boolean lookedAfter() {
        return notLookedAfter.isEmpty();
    }

    /** A summary, and then each workload that we cannot help. */
    public List<String> lines() {
        if (!lookedAfter()) {
            return List.of("Pods are not looked after. " + notLookedAfter);
        }
        List<String> lines = new ArrayList<>();
        lines.add(
                shortage.missing() == 0
                        ? "No workload is short."
                        : Text.count(shortage.missing(), "workload") + (shortage.missing() == 1 ? " is" : " are")
                                + " short, by " + Text.count(podsMissing, "pod") + ".");
        if (podsLeft > 0) {
            lines.add(Text.count(podsLeft, "pod") + (podsLeft == 1 ? " is" : " are") + " still in the domain.");
        }
        affected.stream().filter(one -> !one.reason().isEmpty()).forEach(one -> lines.add(one.describe()));
        return lines;
    }

    public ObjectNode write() {
        ObjectNode json = Json.object()
                .put("notLookedAfter", lookedAfter() ? null : notLookedAfter)
                .put("short", shortage.missing())
                .put("podsMissing", podsMissing)
                .put("podsLeft", podsLeft)
                .put("shortSince", shortage.since().map(Instant::toString).orElse(null))
                .put("shortFor", Text.duration(shortage.before()));
        ArrayNode list = json.putArray("affected");
        for (Affected one : affected) {
            ObjectNode entry = list.addObject()
                    .put("name", one.name)
                    .put("ready", one.ready)
                    .put("desired", one.desired)
                    .put("left", one.left)
                    .put("lowest", one.lowest);
            if (!one.reason.isEmpty()) {
                entry.put("reason", one.reason).put("message", one.message);
            }
        }
        return json;
    }

    static WorkloadImpact read(JsonNode json) {
        return new WorkloadImpact(
                Json.text(json, "notLookedAfter"),
                OutageFormat.shortage(json, "short"),
                json.path("podsMissing").asInt(),
                json.path("podsLeft").asInt(),
                json.path("affected")
                        .valueStream()
                        .limit(MAX_AFFECTED)
                        .map(one -> new Affected(
                                Json.text(one, "name"),
                                one.path("ready").asInt(),
                                one.path("desired").asInt(),
                                one.path("left").asInt(),
                                one.path("lowest").asInt(),
                                Json.sharedText(one, "reason"),
                                Json.text(one, "message")))
                        .toList());
    }
}
