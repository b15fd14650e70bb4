package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.NodeZone;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.TenantClients;
import io.zonewarden.platform.kube.TenantKubeconfig;
import io.zonewarden.platform.kube.UnusableKubeconfigException;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Looks at a workload cluster's Nodes. It keeps only those of our Machines, however many the server sends. */
final class WorkloadReader {
    private static final String MACHINE_ANNOTATION = "cluster.x-k8s.io/machine";
    private static final int MAX_CAUSE = 300;

    /** A way to list a cluster's Nodes. */
    interface NodeList {
        void forEach(Consumer<JsonNode> nodes);
    }

    private final KubeApi management;
    private final Duration timeout;
    private final TenantClients clients = new TenantClients();

    WorkloadReader(KubeApi management, Duration timeout) {
        this.management = management;
        this.timeout = timeout;
    }

    /** Through the Cluster's kubeconfig Secret. Blocks for up to the timeout, twice. */
    NodeObservation look(Key cluster, List<String> domains, List<Machine> machines) {
        Key name = cluster.sibling(cluster.name() + "-kubeconfig");
        Optional<JsonNode> secret;
        try {
            secret = management.within(timeout).get(Resource.SECRETS.at(name));
        } catch (ApiException e) {
            return failed("the Secret " + name, "get secrets", e);
        }
        String value = secret.map(found -> Json.text(found.at("/data/value"))).orElse("");
        if (value.isEmpty()) {
            return new NodeObservation.Failed(
                    HealthReason.NO_KUBECONFIG,
                    "The Secret " + name + (secret.isEmpty() ? " does not exist." : " has no key \"value\"."));
        }
        try {
            TenantKubeconfig kubeconfig =
                    new TenantKubeconfig(Base64.getDecoder().decode(value));
            return look(nodes -> clients.forEach(kubeconfig, Resource.NODES, timeout, nodes), domains, machines);
        } catch (UnusableKubeconfigException e) {
            return new NodeObservation.Failed(
                    HealthReason.KUBECONFIG_REFUSED,
                    "The kubeconfig in the Secret " + name + " is not used: " + e.getMessage() + ".");
        }
    }

    /** @param machines read before the Nodes, so that a Node which one names and the list lacks is truly gone */
    static NodeObservation look(NodeList list, List<String> domains, List<Machine> machines) {
        Map<String, Machine> byNode = new HashMap<>();
        Map<String, Machine> unmatched = new HashMap<>();
        Map<String, NodeStatus> found = new HashMap<>();
        Map<String, String> zones = new HashMap<>();
        for (Machine machine : machines) {
            if (machine.health().hasNode()) {
                byNode.put(machine.health().nodeName(), machine);
                NodeStatus reported = machine.node();
                found.put(
                        machine.uid(),
                        new NodeStatus(
                                NodeStatus.State.MISSING, reported.down() ? reported.since() : machine.created()));
            } else {
                unmatched.put(machine.name(), machine);
            }
        }
        return attempt(list, node -> {
                    JsonNode metadata = node.path("metadata");
                    Machine machine = byNode.getOrDefault(
                            Json.text(metadata, "name"),
                            unmatched.get(Json.text(metadata.path("annotations"), MACHINE_ANNOTATION)));
                    if (machine != null) {
                        found.put(machine.uid(), NodeStatus.ofNode(node));
                        NodeZone.of(node, domains).ifPresent(zone -> zones.put(machine.uid(), zone));
                    }
                })
                .orElseGet(() -> new NodeObservation.Listed(Map.copyOf(found), Map.copyOf(zones)));
    }

    /** Empty when the whole list was read. */
    static Optional<NodeObservation> attempt(NodeList list, Consumer<JsonNode> nodes) {
        try {
            list.forEach(nodes);
            return Optional.empty();
        } catch (ApiException e) {
            return Optional.of(failed("the workload cluster's Nodes", "list nodes", e));
        }
    }

    /** Leaves out the server's own words: a tenant chooses the server, and reads the condition. */
    private static NodeObservation failed(String what, String permission, ApiException failure) {
        String cause = switch (failure.code()) {
            case 0 -> Text.truncate(failure.getMessage(), MAX_CAUSE);
            case 401 -> "the credentials were not accepted (HTTP 401)";
            case 403 -> "no permission to " + permission + " (HTTP 403)";
            default -> "HTTP " + failure.code();
        };
        return new NodeObservation.Failed(
                failure.code() == 401 || failure.code() == 403 ? HealthReason.FORBIDDEN : HealthReason.UNREACHABLE,
                "Could not read " + what + ": " + cause + ".");
    }
}
