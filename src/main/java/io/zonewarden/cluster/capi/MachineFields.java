package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The parts of a {@link Machine} that take more than one field of its object. */
final class MachineFields {
    private static final Pattern PROVIDER_ID = Pattern.compile("(?:aws:///|gce://[^/]+/)([^/]{1,256})/[^/]+");

    private static final Set<String> KEPT_ANNOTATIONS = Set.of(
            Names.DELETE_MACHINE,
            Names.PAUSED,
            Names.SKIP_REMEDIATION,
            Machine.IN_PLACE_UPDATE,
            Machine.PENDING_MOVE,
            Marks.DETACHED,
            Marks.OBSERVED_ZONE,
            Marks.DOMAINS,
            Marks.HELD,
            Marks.HOLD_EXPIRED,
            Marks.RECHECK,
            Marks.MODE,
            Marks.MOVE_FAILED,
            Marks.RESERVATION,
            Marks.STAY,
            Marks.STEERED_FROM);

    /** Room for a list of a hundred domains. */
    private static final int MAX_ANNOTATION = 2_048;

    private MachineFields() {}

    /**
     * Whoever may patch a Machine can write our label, so it is only a claim. We detach nothing but workers, and make
     * their Cluster their controller, which takes the right to delete them.
     */
    static Machine.Membership membership(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        if (!Json.text(metadata.path("labels"), Marks.DETACHED).equals("true")
                || role(metadata) != Machine.Role.WORKER) {
            return Machine.Membership.MEMBER;
        }
        if (metadata.path("ownerReferences").isEmpty()) {
            return Machine.Membership.ORPHANED;
        }
        return Owner.of(metadata)
                        .filter(owner -> owner.kind().equals("Cluster")
                                && owner.name().equals(Json.text(object.at("/spec/clusterName"))))
                        .isPresent()
                ? Machine.Membership.DETACHED
                : Machine.Membership.MEMBER;
    }

    static String zone(JsonNode object) {
        JsonNode spec = object.path("spec");
        String domain = Json.sharedText(spec, "failureDomain");
        if (!domain.isEmpty()) {
            return domain;
        }

        return Stream.of(
                        Json.sharedText(object.path("status"), "failureDomain"),
                        zoneOfProviderId(Json.text(spec, "providerID")),
                        Json.sharedText(object.at("/metadata/annotations"), Marks.OBSERVED_ZONE))
                .filter(zone -> !zone.isEmpty())
                .findFirst()
                .orElse("");
    }

    static String zoneOfProviderId(String id) {
        Matcher parts = PROVIDER_ID.matcher(id);
        return parts.matches() ? parts.group(1) : "";
    }

    static Machine.Role role(JsonNode metadata) {
        JsonNode labels = metadata.path("labels");
        boolean pooled = labels.has(Names.POOL_NAME)
                || metadata.path("ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> Json.text(owner, "kind").equals("MachinePool"));
        if (pooled) {
            return Machine.Role.MACHINE_POOL;
        }
        return labels.has(Names.CONTROL_PLANE) ? Machine.Role.CONTROL_PLANE : Machine.Role.WORKER;
    }

    static Map<String, String> annotations(JsonNode all) {
        Map<String, String> kept = new HashMap<>();
        for (Map.Entry<String, JsonNode> annotation : all.properties()) {
            String name = annotation.getKey();
            if (KEPT_ANNOTATIONS.contains(name)) {
                kept.put(name, Text.truncate(Json.text(annotation.getValue()), MAX_ANNOTATION));
            }
        }
        return Map.copyOf(kept);
    }
}
