import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.testing.StandInWorkloads;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Plays Cluster API and a provider: it keeps each pool at its size, and gives a Machine a Ready Node unless its zone is
 * down. It never chooses a zone, and it neither rolls out nor remediates.
 */
final class StandIn {
    private static final Resource PROVIDERS =
            new Resource("infrastructure.cluster.x-k8s.io", "v1beta2", "playgroundclusters");
    private static final Resource DEPLOYMENTS = clusterApi("machinedeployments");
    private static final Resource SETS = clusterApi("machinesets");
    private static final Resource MACHINES = clusterApi("machines");

    /** As a MachineSet scales down: the marked, then the unhealthy, then the oldest. */
    private static final Comparator<JsonNode> FIRST_TO_GO = Comparator.<JsonNode, Boolean>comparing(
                    machine -> !machine.at("/metadata/annotations").has(Names.DELETE_MACHINE))
            .thenComparing(StandIn::ready)
            .thenComparing(machine -> Json.text(machine.at("/metadata/creationTimestamp")));

    private final KubeApi api;
    private final StandInWorkloads workloads;
    private final Map<Key, Integer> lastNumbers = new HashMap<>();
    private final Map<Key, String> refusals = new HashMap<>();
    private boolean wrote;

    StandIn(KubeApi api) {
        this.api = api;
        this.workloads = new StandInWorkloads(api, "default");
    }

    /** On each PlaygroundCluster. Zonewarden copies them to its Cluster. */
    void publishZones() {
        for (JsonNode provider : list(PROVIDERS)) {
            ObjectNode status = Json.object();
            status.putObject("initialization").put("provisioned", true);
            ArrayNode domains = status.putArray("failureDomains");
            provider.at("/spec/zones")
                    .forEach(zone ->
                            domains.addObject().put("name", zone.asText()).put("controlPlane", true));
            setStatus(PROVIDERS, provider, status);
        }
    }

    /** One step towards the desired state. Returns whether it changed anything. */
    boolean reconcile() {
        wrote = false;
        publishZones();
        List<JsonNode> providers = list(PROVIDERS);
        List<JsonNode> deployments = list(DEPLOYMENTS);
        List<JsonNode> sets = list(SETS);
        List<JsonNode> machines = list(MACHINES);
        Map<Key, List<String>> down = new HashMap<>();
        for (JsonNode provider : providers) {
            down.put(Key.of(provider), Json.strings(provider.at("/spec/down")));
            keepControlPlane(provider, ownedBy(provider, machines));
        }
        deployments.forEach(deployment -> keepWorkers(deployment, ownedBy(deployment, sets), machines));
        // One time for all, or a zone that fails across a second's end would back off before its last Node counts.
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Map<String, StandInWorkloads.Vm> vms = new TreeMap<>();
        for (JsonNode machine : machines) {
            Key cluster = Key.of(machine).sibling(Json.text(machine.at("/spec/clusterName")));
            String zone = Json.text(machine.at("/spec/failureDomain"));
            boolean up = !down.getOrDefault(cluster, List.of()).contains(zone);
            reportNode(machine, up, now);
            if (cluster.name().equals("prod") && !machine.at("/metadata/labels").has(Names.CONTROL_PLANE)) {
                StandInWorkloads.Power power = up ? StandInWorkloads.Power.ON : StandInWorkloads.Power.SILENT;
                vms.put(Key.of(machine).name(), new StandInWorkloads.Vm(zone, power, false));
            }
        }
        workloads.reconcile(vms, now);
        deleteOrphans(SETS, sets, List.of(deployments));
        deleteOrphans(MACHINES, machines, List.of(providers, sets, list(clusterApi("clusters"))));
        return wrote;
    }

    private void keepControlPlane(JsonNode provider, List<JsonNode> members) {
        String cluster = Key.of(provider).name();
        ObjectNode machine = child(provider, "Machine", cluster);
        machine.withObject("/metadata/labels").put(Names.CONTROL_PLANE, "");
        machine.putObject("spec").put("clusterName", cluster).put("version", "v1.34.3");
        int replicas = provider.at("/spec/controlPlaneReplicas").asInt();
        resize(Key.of(provider).sibling(cluster + "-control-plane"), machine, members, replicas);
    }

    private void keepWorkers(JsonNode deployment, List<JsonNode> sets, List<JsonNode> machines) {
        Key key = Key.of(deployment);
        String cluster = Json.text(deployment.at("/spec/clusterName"));
        ObjectNode desired = child(deployment, "MachineSet", cluster).set("spec", deployment.path("spec"));
        desired.withObject("/metadata").put("name", key.name());
        desired.withObject("/metadata/labels").put(Names.DEPLOYMENT_NAME, key.name());
        desired.withObject("/spec/template/metadata/labels").put(Names.DEPLOYMENT_NAME, key.name());
        if (sets.isEmpty() || !sets.get(0).path("spec").equals(desired.path("spec"))) {
            write(key, () -> api.apply(SETS.at(key), "stand-in", desired));
            return;
        }
        JsonNode set = sets.get(0);
        ObjectNode machine = child(set, "Machine", cluster);
        machine.withObject("/metadata/labels").setAll(desired.withObject("/spec/template/metadata/labels"));
        machine.set("spec", desired.withObject("/spec/template/spec").deepCopy().put("clusterName", cluster));
        List<JsonNode> members = ownedBy(set, machines);
        resize(key, machine, members, set.at("/spec/replicas").asInt());
        setStatus(SETS, set, counts(set, members));
        setStatus(DEPLOYMENTS, deployment, counts(deployment, members));
    }

    private void resize(Key pool, ObjectNode template, List<JsonNode> members, int replicas) {
        members.stream()
                .sorted(FIRST_TO_GO)
                .limit(Math.max(0, members.size() - replicas))
                .forEach(machine -> delete(MACHINES, machine));
        for (int count = members.size(); count < replicas; count++) {
            // Numbers, where Cluster API has random letters, let the tutorial name its Machines.
            template.withObject("/metadata").put("name", pool.name() + "-" + lastNumbers.merge(pool, 1, Integer::sum));
            if (!write(pool, () -> api.create(MACHINES, template))) {
                return;
            }
        }
    }

    private void reportNode(JsonNode machine, boolean zoneUp, Instant now) {
        if (ready(machine) == zoneUp) {
            return;
        }
        ObjectNode status = Json.object().put("phase", "Running");
        status.putObject("nodeRef").put("name", Key.of(machine).name());
        status.putArray("conditions")
                .addObject()
                .put("type", "NodeReady")
                .put("status", zoneUp ? "True" : "False")
                .put("reason", zoneUp ? "NodeReady" : "NodeNotReady")
                .put("lastTransitionTime", now.toString());
        setStatus(MACHINES, machine, status);
    }

    /** There is no kube-controller-manager to collect them. */
    private void deleteOrphans(Resource resource, List<JsonNode> objects, List<List<JsonNode>> owners) {
        Set<String> uids = new HashSet<>(Set.of(""));
        owners.forEach(kind -> kind.forEach(owner -> uids.add(uid(owner))));
        objects.stream().filter(object -> !uids.contains(ownerUid(object))).forEach(orphan -> delete(resource, orphan));
    }

    private static ObjectNode counts(JsonNode pool, List<JsonNode> members) {
        int ready = (int) members.stream().filter(StandIn::ready).count();
        return Json.object()
                .put("observedGeneration", pool.at("/metadata/generation").asInt())
                .put("replicas", members.size())
                .put("upToDateReplicas", members.size())
                .put("readyReplicas", ready)
                .put("availableReplicas", ready);
    }

    private static ObjectNode child(JsonNode owner, String kind, String cluster) {
        ObjectNode child =
                Json.object().put("apiVersion", MACHINES.apiVersion()).put("kind", kind);
        ObjectNode metadata =
                child.putObject("metadata").put("namespace", Key.of(owner).namespace());
        metadata.putObject("labels").put(Names.CLUSTER_NAME, cluster);
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", Json.text(owner, "apiVersion"))
                .put("kind", Json.text(owner, "kind"))
                .put("name", Key.of(owner).name())
                .put("uid", uid(owner))
                .put("controller", true);
        return child;
    }

    private void setStatus(Resource resource, JsonNode object, ObjectNode status) {
        if (!status.equals(object.path("status"))) {
            Key key = Key.of(object);
            write(
                    key,
                    () -> api.mergePatch(
                            resource.at(key, "status"), Json.object().set("status", status)));
        }
    }

    private void delete(Resource resource, JsonNode object) {
        write(Key.of(object), () -> api.delete(resource.at(Key.of(object)), uid(object), ""));
    }

    /** A refusal holds up no other pool. It is shown once, and the next step tries again. */
    private boolean write(Key subject, Runnable request) {
        try {
            request.run();
            wrote = true;
            return true;
        } catch (ApiException e) {
            if (!e.isNotFound() && !e.getMessage().equals(refusals.put(subject, e.getMessage()))) {
                System.err.println("stand-in: " + subject + ": " + e.getMessage());
            }
            return false;
        }
    }

    private List<JsonNode> list(Resource resource) {
        List<JsonNode> objects = new ArrayList<>();
        api.forEach(resource, Selection.ALL, objects::add);
        return objects;
    }

    private static List<JsonNode> ownedBy(JsonNode owner, List<JsonNode> objects) {
        return objects.stream()
                .filter(object -> ownerUid(object).equals(uid(owner)))
                .toList();
    }

    private static boolean ready(JsonNode machine) {
        return Condition.find(machine, "NodeReady")
                .filter(condition -> condition.status().equals("True"))
                .isPresent();
    }

    private static String uid(JsonNode object) {
        return Json.text(object.at("/metadata/uid"));
    }

    private static String ownerUid(JsonNode object) {
        return Json.text(object.at("/metadata/ownerReferences/0/uid"));
    }

    private static Resource clusterApi(String plural) {
        return new Resource("cluster.x-k8s.io", "v1beta2", plural);
    }
}
