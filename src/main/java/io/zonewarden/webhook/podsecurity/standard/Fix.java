package io.zonewarden.webhook.podsecurity.standard;

import java.util.List;

/**
 * One field to change.
 *
 * @param path keys and array indexes from the object's root; the field itself may be absent
 * @param value what to set it to, or "" to remove it
 */
public record Fix(List<String> path, String value) {
    static final String REMOVE = "";

    /** As Kubernetes names a field: spec.containers[0].securityContext.privileged. */
    public String field() {
        StringBuilder field = new StringBuilder();
        String parent = "";
        for (String key : path) {
            if (parent.equals("annotations") || Character.isDigit(key.charAt(0))) {
                field.append('[').append(key).append(']');
            } else {
                field.append(field.isEmpty() ? "" : ".").append(key);
            }
            parent = key;
        }
        return field.toString();
    }

    /** "set spec.hostPID to false", "remove spec.volumes[0].hostPath". */
    public String advice() {
        return value.equals(REMOVE) ? "remove " + field() : "set " + field() + " to " + value;
    }
}
