package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** AppArmor confines a container unless the pod turns it off, by field or by the older annotation. */
final class AppArmor {
    private static final String ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";

    private AppArmor() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences fields) {
        Profiles.findUnconfined(pod, "appArmorProfile", fields);
        Offences annotations = fields.another();
        for (Map.Entry<String, JsonNode> annotation : pod.annotations().properties()) {
            String key = annotation.getKey();
            if (key.startsWith(ANNOTATION)
                    && !confines(Json.text(annotation.getValue()))
                    && !pod.exemptNames().contains(key.substring(ANNOTATION.length()))) {
                annotations.addAnnotation(pod, key);
            }
        }
        if (fields.isEmpty() && annotations.isEmpty()) {
            return null;
        }
        List<String> values = new ArrayList<>(fields.sortedValues());
        values.addAll(annotations.sortedValues());
        String setters = Wording.join(
                " and ",
                fields.setters(),
                annotations.isEmpty() ? "" : Wording.plural("annotation", annotations.values()));
        return fields.violation(
                Wording.plural("forbidden AppArmor profile", values),
                setters + " must not set AppArmor profile type to " + Wording.quoted(values),
                annotations);
    }

    private static boolean confines(String profile) {
        return profile.isEmpty() || profile.equals("runtime/default") || profile.startsWith("localhost/");
    }
}
