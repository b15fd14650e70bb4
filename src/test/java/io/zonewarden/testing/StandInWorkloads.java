package io.zonewarden.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Plays a workload cluster's kubelets, controllers and scheduler, for the playground and the simulation. It knows cordons,
 * taints, four pods to a Node and a hard spread over zones, which it counts as Kubernetes does.
 */
public final class StandInWorkloads {
    public static final String ZONE = "topology.kubernetes.io/zone";

    private static final int PODS_PER_NODE = 4;
    private static final Resource STATEFUL_SETS = new Resource("apps", "v1", "statefulsets");

    public enum Power {
        ON,
        /** Its Node is Ready, and its pods are not. */
        GRAY,
        /** Its Node is unreachable, and may well be running. */
        SILENT,
        /** The cloud says so. */
        OFF
    }

    /** @param draining its Machine is being deleted */
    public record Vm(String zone, Power power, boolean draining) {
        boolean answers() {
            return power == Power.ON || power == Power.GRAY;
        }
    }

    private final KubeApi api;
    private final String namespace;
    private int created;

    public StandInWorkloads(KubeApi api, String namespace) {
        this.api = api;
        this.namespace = namespace;
    }

    /** @param vms by the name of their Nodes */
    public void reconcile(Map<String, Vm> vms, Instant now) {
        Map<String, JsonNode> nodes = byName(Resource.NODES, "");
        nodes.forEach((name, node) -> {
            if (!vms.containsKey(name)) {
                api.delete(Resource.NODES.at(Key.of(node)), uid(node), "");
            }
        });
        vms.forEach((name, vm) -> tendNode(nodes.containsKey(name) ? nodes.get(name) : register(name, vm), vm, now));
        byName(Resource.PODS, namespace).values().forEach(pod -> tendPod(pod, vms));
        byName(Resource.DEPLOYMENTS, namespace).values().forEach(owner -> keep(Resource.DEPLOYMENTS, owner, vms));
        byName(STATEFUL_SETS, namespace).values().forEach(owner -> keep(STATEFUL_SETS, owner, vms));
    }

    public int serving(String app) {
        return (int) podsOf(app).stream()
                .filter(pod -> !isDeleting(pod) && Condition.is(pod, "Ready", "True"))
                .count();
    }

    private JsonNode register(String name, Vm vm) {
        ObjectNode node = Json.object().put("apiVersion", "v1").put("kind", "Node");
        node.putObject("metadata")
                .put("name", name)
                .putObject("labels")
                .put(ZONE, vm.zone())
                .put("kubernetes.io/hostname", name);
        return api.create(Resource.NODES, node);
    }

    private void tendNode(JsonNode node, Vm vm, Instant now) {
        ObjectNode wanted = node.deepCopy();
        ArrayNode taints = wanted.withArray("/spec/taints")
                .removeIf(taint -> Json.text(taint, "key").matches(".*/(not-ready|unreachable|shutdown)"));
        if (!vm.answers()) {
            taints.addObject().put("key", "node.kubernetes.io/unreachable").put("effect", "NoSchedule");
        }
        if (vm.power() == Power.OFF) {
            taints.addObject()
                    .put("key", "node.cloudprovider.kubernetes.io/shutdown")
                    .put("effect", "NoSchedule");
        }
        if (taints.isEmpty()) {
            wanted.withObject("/spec").remove("taints");
        }
        if (vm.draining()) {
            wanted.withObject("/spec").put("unschedulable", true);
        }
        api.change(Resource.NODES, node, wanted);
        String ready = vm.answers() ? "True" : "Unknown";
        if (!Condition.is(node, "Ready", ready)) {
            ObjectNode patch = conditions("Ready", ready);
            patch.withObject("/status/conditions/0").put("lastTransitionTime", now.toString());
            patch.withObject("/status/allocatable")
                    .put("pods", String.valueOf(PODS_PER_NODE))
                    .put("cpu", "4");
            api.mergePatch(Resource.NODES.at(Key.of(node), "status"), patch);
        }
    }

    private void tendPod(JsonNode pod, Map<String, Vm> vms) {
        Vm vm = vms.get(nodeOf(pod));
        if (nodeOf(pod).isEmpty()) {
            return;
        }
        if (vm == null || (vm.answers() && (isDeleting(pod) || vm.draining()))) {
            api.forceDelete(Resource.PODS.at(Key.of(pod)), uid(pod));
        } else {
            report(pod, "Ready", vm.power() == Power.ON ? "True" : "False");
        }
    }

    /** A StatefulSet's pod keeps its name until it has gone. A pod that waits is created anew once it fits. */
    private void keep(Resource kind, JsonNode owner, Map<String, Vm> vms) {
        String app = Key.of(owner).name();
        boolean stateful = kind.equals(STATEFUL_SETS);
        for (JsonNode waiting : podsOf(app)) {
            if (nodeOf(waiting).isEmpty() && !schedule(owner).isEmpty()) {
                api.forceDelete(Resource.PODS.at(Key.of(waiting)), uid(waiting));
                create(owner, stateful, vms);
            }
        }
        int replicas = owner.at("/spec/replicas").asInt();
        for (long count = podsOf(app).stream()
                        .filter(pod -> stateful || !isDeleting(pod))
                        .count();
                count < replicas;
                count++) {
            create(owner, stateful, vms);
        }
        int serving = serving(app);
        if (owner.at("/status/readyReplicas").asInt() != serving) {
            ObjectNode status = Json.object()
                    .put("replicas", replicas)
                    .put("updatedReplicas", replicas)
                    .put("readyReplicas", serving)
                    .put("availableReplicas", serving);
            api.mergePatch(kind.at(Key.of(owner), "status"), Json.object().set("status", status));
        }
    }

    private void create(JsonNode owner, boolean stateful, Map<String, Vm> vms) {
        String app = Key.of(owner).name();
        String node = schedule(owner);
        ObjectNode pod = owner.at("/spec/template")
                .<ObjectNode>deepCopy()
                .put("apiVersion", "v1")
                .put("kind", "Pod");
        pod.withObject("/metadata")
                .put("namespace", namespace)
                .put("name", app + "-" + ++created)
                .withObject("/labels")
                .put("pod-template-hash", "1");
        pod.withArray("/metadata/ownerReferences")
                .addObject()
                .put("apiVersion", "apps/v1")
                .put("kind", stateful ? "StatefulSet" : "ReplicaSet")
                .put("name", stateful ? app : app + "-1")
                .put("uid", uid(owner))
                .put("controller", true);
        pod.withObject("/spec").put("nodeName", node);
        JsonNode stored = api.create(Resource.PODS, pod);
        if (node.isEmpty()) {
            report(stored, "PodScheduled", "False");
        } else {
            tendPod(stored, vms);
        }
    }

    /** "" if no Node will do. Every Node that bears the label keeps its zone in the count, dead or alive. */
    private String schedule(JsonNode owner) {
        Map<String, JsonNode> nodes = byName(Resource.NODES, "");
        List<String> all = byName(Resource.PODS, namespace).values().stream()
                .filter(pod -> !isDeleting(pod))
                .map(StandInWorkloads::nodeOf)
                .toList();
        List<String> own = podsOf(Key.of(owner).name()).stream()
                .filter(pod -> !isDeleting(pod))
                .map(StandInWorkloads::nodeOf)
                .toList();
        Map<String, Integer> counts = new HashMap<>();
        nodes.forEach((name, node) -> counts.merge(zoneOf(node), Collections.frequency(own, name), Integer::sum));
        counts.remove("");
        boolean hard = owner.at("/spec/template/spec").has("topologySpreadConstraints");
        return nodes.values().stream()
                .filter(node -> !node.at("/spec/unschedulable").booleanValue()
                        && node.at("/spec/taints").isEmpty())
                .filter(node -> Collections.frequency(all, Key.of(node).name()) < PODS_PER_NODE)
                .filter(node -> !hard
                        || (counts.containsKey(zoneOf(node))
                                && counts.get(zoneOf(node)) <= Collections.min(counts.values())))
                .min(Comparator.comparing((JsonNode node) -> counts.getOrDefault(zoneOf(node), 0))
                        .thenComparing(
                                node -> Collections.frequency(all, Key.of(node).name())))
                .map(node -> Key.of(node).name())
                .orElse("");
    }

    private void report(JsonNode pod, String type, String status) {
        if (!Condition.is(pod, type, status)) {
            api.mergePatch(Resource.PODS.at(Key.of(pod), "status"), conditions(type, status));
        }
    }

    private List<JsonNode> podsOf(String app) {
        return api.list(Resource.PODS, Selection.in(namespace).withLabels("app=" + app), pod -> pod);
    }

    private Map<String, JsonNode> byName(Resource kind, String in) {
        Map<String, JsonNode> objects = new TreeMap<>();
        api.forEach(kind, Selection.in(in), object -> objects.put(Key.of(object).name(), object));
        return objects;
    }

    private static ObjectNode conditions(String type, String status) {
        ObjectNode patch = Json.object();
        patch.withArray("/status/conditions").addObject().put("type", type).put("status", status);
        return patch;
    }

    private static String zoneOf(JsonNode node) {
        return Json.text(node.at("/metadata/labels"), ZONE);
    }

    private static String nodeOf(JsonNode pod) {
        return Json.text(pod.at("/spec/nodeName"));
    }

    private static boolean isDeleting(JsonNode pod) {
        return pod.path("metadata").has("deletionTimestamp");
    }

    private static String uid(JsonNode object) {
        return Json.text(object.at("/metadata/uid"));
    }
}
