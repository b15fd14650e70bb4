package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** What can have a security context: the pod, or one container. */
sealed interface Scope permits PodTemplate, Container {
    JsonNode securityContext();

    /** The path from the object's root to a field of this scope. */
    List<String> pathTo(String... field);
}
