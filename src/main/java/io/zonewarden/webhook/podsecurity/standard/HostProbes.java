package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A probe or lifecycle hook that names a host makes the kubelet send requests there, from the node's network. */
final class HostProbes {
    private static final String REASON = "probe or lifecycle host";
    private static final List<List<String>> HANDLERS = List.of(
            List.of("livenessProbe"),
            List.of("readinessProbe"),
            List.of("startupProbe"),
            List.of("lifecycle", "postStart"),
            List.of("lifecycle", "preStop"));
    private static final List<String> ACTIONS = List.of("httpGet", "tcpSocket");

    private HostProbes() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Container container : pod.containers()) {
            for (List<String> handler : HANDLERS) {
                findHosts(container, handler, found);
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        // Kubernetes sorts the containers of this check, and of no other.
        List<String> names = List.copyOf(new TreeSet<>(found.names()));
        return found.violation(REASON, Wording.uses("container", names) + Wording.named(REASON, found.sortedValues()));
    }

    private static void findHosts(Container container, List<String> path, Offences found) {
        JsonNode handler = container.json();
        for (String field : path) {
            handler = handler.path(field);
        }
        for (String action : ACTIONS) {
            String host = Json.text(handler.path(action), "host");
            if (!host.isEmpty()) {
                String[] field =
                        Stream.concat(path.stream(), Stream.of(action, "host")).toArray(String[]::new);
                found.add(container, host, Fix.REMOVE, field);
            }
        }
    }
}
