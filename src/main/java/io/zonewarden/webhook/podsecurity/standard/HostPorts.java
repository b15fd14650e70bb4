package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A host port takes traffic that was meant for the node. */
final class HostPorts {
    private HostPorts() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Container container : pod.containers()) {
            JsonNode ports = container.json().path("ports");
            for (int i = 0; i < ports.size(); i++) {
                long port = ports.path(i).path("hostPort").asLong();
                if (port != 0) {
                    found.add(container, Long.toString(port), Fix.REMOVE, "ports", Integer.toString(i), "hostPort");
                }
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        List<String> ports = found.sortedValues();
        return found.violation(
                "hostPort",
                Wording.uses("container", found.names()) + Wording.plural("hostPort", ports) + " "
                        + String.join(", ", ports));
    }
}
