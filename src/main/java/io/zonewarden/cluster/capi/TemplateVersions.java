package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.util.List;

/**
 * On v1beta1, Cluster API moves the references in a MachineDeployment's template to their provider's current version,
 * and fills in their namespace. A writer that set them back would fight it for ever.
 */
public final class TemplateVersions {
    private static final List<String> REFERENCES =
            List.of("/spec/template/spec/infrastructureRef", "/spec/template/spec/bootstrap/configRef");

    private TemplateVersions() {}

    /** Gives each wanted reference the stored one's version and namespace, where both are to the same kind. */
    public static void keep(JsonNode stored, ObjectNode wanted) {
        for (String pointer : REFERENCES) {
            String apiVersion = Json.text(stored.at(pointer), "apiVersion");
            if (!apiVersion.isEmpty()
                    && wanted.at(pointer) instanceof ObjectNode reference
                    && kindOf(reference).equals(kindOf(stored.at(pointer)))) {
                reference.put("apiVersion", apiVersion);
                if (stored.at(pointer).has("namespace")) {
                    reference.putIfAbsent("namespace", stored.at(pointer).get("namespace"));
                }
            }
        }
    }

    private static String kindOf(JsonNode reference) {
        return Json.text(reference, "apiVersion").replaceFirst("/.*", "") + "/" + Json.text(reference, "kind");
    }
}
