package io.zonewarden.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import java.time.Duration;

/**
 * What the API server asks about. Absent text is "", and an absent object is a missing node. Objects come without
 * {@code metadata.managedFields}, which no rule reads.
 *
 * @param group the API group of the resource, "" for the core group
 * @param kind the kind of {@code object}, which for a subresource may differ from the resource's: Scale
 * @param name "" on a create with {@code generateName}
 * @param userInfo who asks, as the API server describes them
 * @param timeout how much longer the API server waits for the verdict
 */
public record Review(
        String uid,
        Operation operation,
        String group,
        String resource,
        String subResource,
        String kind,
        String namespace,
        String name,
        JsonNode userInfo,
        boolean dryRun,
        JsonNode object,
        JsonNode oldObject,
        Duration timeout) {

    public enum Operation {
        CREATE,
        UPDATE,
        DELETE,
        CONNECT
    }

    public Key key() {
        return new Key(namespace, name);
    }

    public String username() {
        return userInfo.path("username").asText("");
    }
}
