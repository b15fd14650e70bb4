package io.zonewarden.withdraw;

import static io.zonewarden.placement.PoolObjects.annotate;
import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.Names;
import io.zonewarden.json.Json;

/** Machines as an outage leaves them. */
final class Outage {
    private Outage() {}

    static ObjectNode detach(ObjectNode machine, String set) {
        machine.withObject("/metadata/labels").put(Machine.DETACHED, "true");
        ((ObjectNode) machine.at("/metadata/ownerReferences/0"))
                .put("kind", "Cluster")
                .put("uid", "cluster");
        return annotate(
                hold(machine),
                Machine.DETACHED,
                yaml(
                                "{reason: Outage, since: '2026-01-01T00:00:00Z', machineSet: %s, labels: {%s: hash}}",
                                set, Names.TEMPLATE_HASH)
                        .toString());
    }

    static ObjectNode hold(ObjectNode machine) {
        return annotate(machine, Names.SKIP_REMEDIATION, "zonewarden.io/2026-01-01T00:00:00Z");
    }

    /** Its Node has stopped reporting. */
    static ObjectNode silence(ObjectNode machine) {
        boolean old = Json.text(machine, "apiVersion").equals(ApiVersion.V1BETA1.apiVersion());
        machine.withArray("/status/conditions")
                .add(yaml(
                        "{type: %s, status: Unknown, reason: Node, message: Node, lastTransitionTime: '2026-01-01T00:00:00Z'}",
                        old ? "NodeHealthy" : "NodeReady"));
        return machine;
    }
}
