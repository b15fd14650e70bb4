package io.zonewarden.testing;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.VanishedDomain;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The objects of one Cluster with one healthy MachineDeployment, for a test to bend before it reads or creates them. */
public final class PoolObjects {
    public final ObjectNode cluster;
    public final ObjectNode policy;
    public final ObjectNode deployment;
    public final ObjectNode set;
    public final List<ObjectNode> machines = new ArrayList<>();
    public final List<BackOff> backOffs = new ArrayList<>();
    public final Set<String> gone = new HashSet<>();
    public final Key key;
    private final Capi capi;

    /**
     * The Cluster, its policy, the deployment and the set all have this name.
     *
     * @param domains a letter for each Machine, oldest first; "aab" makes NAME-a0, NAME-a1 and NAME-b2
     */
    public PoolObjects(Capi capi, String name, String policySpec, String domains) {
        this.capi = capi;
        key = new Key("default", name);
        cluster = capi.cluster(key, "a", "b", "c");
        policy = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: default, name: %s}, spec: %s}",
                name, policySpec);
        deployment = scalable("MachineDeployment", domains.length());
        set = capi.ownedBy("MachineDeployment", name, "MachineDeployment", scalable("MachineSet", domains.length()));
        for (String domain : domains.split("", -1)) {
            if (!domain.isEmpty()) {
                ObjectNode machine = Capi.in(domain, worker(name + "-" + domain + machines.size()));
                machine.withObject("/metadata")
                        .put(
                                "creationTimestamp",
                                Instant.EPOCH.plusSeconds(machines.size()).toString());
                machines.add(machine);
            }
        }
    }

    /** A healthy Machine of the set, without a domain. */
    public ObjectNode worker(String name) {
        ObjectNode machine = capi.ownedBy(
                "MachineSet",
                key.name(),
                Json.text(set.at("/metadata/uid")),
                capi.worker(key, name, MachineDeployment.of(deployment).label()));
        machine.withObject("/metadata").put("uid", name);
        machine.withObject("/status/nodeRef").put("name", name);
        return machine;
    }

    public static ObjectNode annotate(ObjectNode object, String name, String value) {
        object.withObject("/metadata/annotations").put(name, value);
        return object;
    }

    public static void markDeleting(ObjectNode object) {
        object.withObject("/metadata").put("deletionTimestamp", Instant.EPOCH.toString());
    }

    public static void fail(ObjectNode machine, String condition) {
        machine.withArray("/status/conditions")
                .addObject()
                .put("type", condition)
                .put("status", "False");
    }

    /** As an outage leaves it. */
    public static ObjectNode detach(ObjectNode machine, String set) {
        machine.withObject("/metadata/labels").put(Marks.DETACHED, "true");
        ((ObjectNode) machine.at("/metadata/ownerReferences/0"))
                .put("kind", "Cluster")
                .put("name", Json.text(machine.at("/spec/clusterName")))
                .put("uid", "cluster");
        return annotate(
                hold(machine),
                Marks.DETACHED,
                yaml(
                                "{reason: Outage, since: '2026-01-01T00:00:00Z', machineSet: %s, labels: {%s: hash}}",
                                set, Names.TEMPLATE_HASH)
                        .toString());
    }

    public static ObjectNode hold(ObjectNode machine) {
        return annotate(machine, Names.SKIP_REMEDIATION, "zonewarden.io/2026-01-01T00:00:00Z");
    }

    /** Its Node has stopped reporting. */
    public static ObjectNode silence(ObjectNode machine) {
        boolean old = Json.text(machine, "apiVersion").equals(ApiVersion.V1BETA1.apiVersion());
        machine.withArray("/status/conditions")
                .add(yaml(
                        "{type: %s, status: Unknown, reason: Node, message: Node, lastTransitionTime: '2026-01-01T00:00:00Z'}",
                        old ? "NodeHealthy" : "NodeReady"));
        return machine;
    }

    public List<JsonNode> all() {
        return Stream.concat(Stream.of(cluster, policy, deployment, set), machines.stream())
                .<JsonNode>map(ObjectNode::deepCopy)
                .toList();
    }

    public ClusterState state(Instant now, JsonNode... more) {
        Dump dump = new Dump(warning -> {
            throw new AssertionError(warning);
        });
        all().forEach(object -> dump.add(object, ""));
        records().forEach(record -> dump.add(record, ""));
        Stream.of(more).forEach(object -> dump.add(object, ""));
        return dump.states(Values.ASSIGN, now).get(0);
    }

    /** Creates them all, the policy last. */
    public PoolObjects create(KubeApi api) {
        Capi.create(api, cluster);
        adopt(set, Capi.create(api, deployment));
        JsonNode stored = Capi.create(api, set);
        set.withObject("/metadata").set("uid", stored.at("/metadata/uid"));
        machines.forEach(machine -> Capi.create(api, adopt(machine, stored)));
        Capi.create(api, policy);
        return this;
    }

    private List<ObjectNode> records() {
        Cluster stored = Cluster.of(cluster);
        List<BackOffEntry> entries = backOffs.stream()
                .map(backOff -> new BackOffEntry(backOff, BackOffEntry.Cause.NODES, Instant.EPOCH, Optional.empty()))
                .toList();
        Map<String, VanishedDomain> vanished = new HashMap<>();
        gone.forEach(domain -> vanished.put(domain, new VanishedDomain(Instant.EPOCH, Instant.EPOCH)));
        List<ObjectNode> records = new ArrayList<>();
        if (!entries.isEmpty()) {
            records.add(BackOffFormat.RECORDS.configMap("ours", stored, entries));
        }
        if (!vanished.isEmpty()) {
            records.add(VanishedDomain.RECORDS.configMap("ours", stored, vanished));
        }
        return records;
    }

    private static ObjectNode adopt(ObjectNode child, JsonNode owner) {
        ((ObjectNode) child.at("/metadata/ownerReferences/0")).set("uid", owner.at("/metadata/uid"));
        return child;
    }

    private ObjectNode scalable(String kind, int replicas) {
        ObjectNode scalable = capi.scalable(kind, key, key.name(), replicas);
        scalable.withObject("/metadata").put("uid", kind).put("generation", 1);
        scalable.putObject("status")
                .put("observedGeneration", 1)
                .put("replicas", replicas)
                .put("availableReplicas", replicas)
                .put(capi.version() == ApiVersion.V1BETA1 ? "updatedReplicas" : "upToDateReplicas", replicas);
        return scalable;
    }
}
