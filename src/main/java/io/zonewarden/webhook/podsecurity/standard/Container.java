package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * An init, sidecar, ordinary or ephemeral container.
 *
 * @param root the path to its pod
 * @param list the field of the pod's spec that holds it
 */
public record Container(List<String> root, String list, int index, JsonNode json, JsonNode securityContext)
        implements Scope {

    public String name() {
        return Json.text(json, "name");
    }

    public String image() {
        return Json.text(json, "image");
    }

    public boolean isEphemeral() {
        return list.equals("ephemeralContainers");
    }

    public boolean adds(String capability) {
        return lists("add", capability);
    }

    public boolean dropsAll() {
        return lists("drop", "ALL");
    }

    @Override
    public List<String> pathTo(String... field) {
        List<String> path = new ArrayList<>(root);
        Collections.addAll(path, "spec", list, Integer.toString(index));
        Collections.addAll(path, field);
        return path;
    }

    private boolean lists(String field, String capability) {
        for (JsonNode listed : securityContext.path("capabilities").path(field)) {
            if (capability.equals(listed.textValue())) {
                return true;
            }
        }
        return false;
    }
}
