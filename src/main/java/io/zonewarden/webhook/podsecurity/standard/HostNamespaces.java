package io.zonewarden.webhook.podsecurity.standard;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod in the node's network, PID or IPC namespace can see and reach the node's processes. */
final class HostNamespaces {
    private static final List<String> FIELDS = List.of("hostNetwork", "hostPID", "hostIPC");

    private HostNamespaces() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (String field : FIELDS) {
            if (pod.spec().path(field).booleanValue()) {
                found.add(pod, field + "=true", "false", field);
            }
        }
        return found.isEmpty() ? null : found.violation("host namespaces", String.join(", ", found.values()));
    }
}
