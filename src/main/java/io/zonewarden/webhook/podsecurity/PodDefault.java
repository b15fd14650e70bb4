package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.JsonPatch;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;

/**
 * A field that restricted demands and that has one safe value. Each is set on the container, never on the pod, where
 * it would also reach exempt containers and those injected later.
 */
enum PodDefault {
    NO_PRIVILEGE_ESCALATION(Check.PRIVILEGE_ESCALATION, "allowPrivilegeEscalation"),
    DROP_ALL(Check.CAPABILITIES_RESTRICTED, "capabilities.drop"),
    RUNTIME_SECCOMP(Check.SECCOMP_RESTRICTED, "seccompProfile"),
    NON_ROOT(Check.RUN_AS_NON_ROOT, "runAsNonRoot");

    private final Check check;
    private final String field;

    PodDefault(Check check, String field) {
        this.check = check;
        this.field = field;
    }

    Check check() {
        return check;
    }

    /** Its name within a security context. */
    String field() {
        return field;
    }

    /** Whether the container lacks this field, and nothing that the user wrote speaks against it. */
    boolean fits(PodTemplate pod, Container container) {
        return switch (this) {
            case NO_PRIVILEGE_ESCALATION ->
                !pod.isWindows() && !container.securityContext().hasNonNull(field) && !alwaysEscalates(container);
            case DROP_ALL -> !pod.isWindows() && !container.dropsAll() && !container.adds("ALL");
            case RUNTIME_SECCOMP ->
                !pod.isWindows()
                        && !Json.isSet(effective(pod, container, field))
                        && !annotatedOtherwise(pod, container);
            case NON_ROOT -> !Json.isSet(effective(pod, container, field)) && !asksForRoot(pod, container);
        };
    }

    JsonPatch.Builder addTo(JsonPatch.Builder patch, Container container) {
        return switch (this) {
            case NO_PRIVILEGE_ESCALATION -> patch.set(container.pathTo("securityContext", field), BooleanNode.FALSE);
            case DROP_ALL ->
                patch.append(container.pathTo("securityContext", "capabilities", "drop"), TextNode.valueOf("ALL"));
            case RUNTIME_SECCOMP ->
                patch.set(
                        container.pathTo("securityContext", field),
                        Json.object().put("type", "RuntimeDefault"));
            case NON_ROOT -> patch.set(container.pathTo("securityContext", field), BooleanNode.TRUE);
        };
    }

    /** The API server calls such a container invalid when it also forbids escalation. */
    private static boolean alwaysEscalates(Container container) {
        return container.securityContext().path("privileged").booleanValue()
                || container.adds("CAP_SYS_ADMIN")
                || container.adds("SYS_ADMIN");
    }

    private static boolean annotatedOtherwise(PodTemplate pod, Container container) {
        JsonNode annotation = pod.seccompAnnotation(container);
        String profile = Json.text(annotation);
        return !annotation.isMissingNode() && !profile.equals("runtime/default") && !profile.equals("docker/default");
    }

    /** The kubelet would never start such a container with runAsNonRoot. */
    private static boolean asksForRoot(PodTemplate pod, Container container) {
        String ownName = windowsUser(container.securityContext());
        String name = ownName.isEmpty() ? windowsUser(pod.securityContext()) : ownName;
        return effective(pod, container, "runAsUser").asLong(-1) == 0
                || name.equalsIgnoreCase("ContainerAdministrator");
    }

    private static String windowsUser(JsonNode securityContext) {
        return Json.text(securityContext.path("windowsOptions"), "runAsUserName");
    }

    private static JsonNode effective(PodTemplate pod, Container container, String field) {
        JsonNode own = container.securityContext().path(field);
        return Json.isSet(own) ? own : pod.securityContext().path(field);
    }
}
