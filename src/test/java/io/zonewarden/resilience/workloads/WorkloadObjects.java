package io.zonewarden.resilience.workloads;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.TenantMemory;
import io.zonewarden.simulation.FakeApiServer;
import io.zonewarden.simulation.SimulatedWorkloads;
import io.zonewarden.simulation.StoredObject;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** A workload cluster that a test lays out by hand. A Node's zone is the first letter of its name, and it has four CPUs. */
public final class WorkloadObjects {
    public final FakeApiServer server = new FakeApiServer(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));

    public WorkloadObjects(String... nodes) {
        for (String name : nodes) {
            server.add(yaml("""
                    apiVersion: v1
                    kind: Node
                    metadata: {name: %1$s, labels: {kubernetes.io/hostname: %1$s, topology.kubernetes.io/zone: %2$s}}
                    status:
                      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
                      conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]
                    """, name, name.charAt(0)));
        }
    }

    public StoredObject node(String name) {
        return server.find("nodes", Key.clusterScoped(name)).orElseThrow();
    }

    public void kill(String... nodes) {
        Stream.of(nodes).forEach(name -> node(name).edit("/status/conditions/0").put("status", "Unknown"));
    }

    /** Stores them, and a Ready pod of the last on each of these Nodes. */
    public WorkloadObjects run(List<ObjectNode> objects, String... nodes) {
        objects.forEach(server::add);
        ObjectNode app = objects.get(objects.size() - 1);
        for (int i = 0; i < nodes.length; i++) {
            ObjectNode pod = app.at("/spec/template")
                    .<ObjectNode>deepCopy()
                    .put("apiVersion", "v1")
                    .put("kind", "Pod");
            pod.withObject("/metadata")
                    .put("namespace", Key.of(app).namespace())
                    .put("name", Key.of(app).name() + "-" + i);
            if (!Json.text(app, "kind").equals("Bare")) {
                pod.withArray("/metadata/ownerReferences")
                        .add(yaml(
                                "{kind: %s, name: %s, controller: true}",
                                Json.text(app, "kind"), Key.of(app).name()));
            }
            pod.withObject("/spec").put("nodeName", nodes[i]);
            server.add(pod.set("status", yaml("{conditions: [{type: Ready, status: 'True'}]}")));
        }
        return this;
    }

    public WorkloadObjects run(ObjectNode app, String... nodes) {
        return run(List.of(app), nodes);
    }

    public WorkloadAccess access() {
        return SimulatedWorkloads.accessTo(server);
    }

    public WorkloadSnapshot snapshot() {
        return WorkloadSnapshot.read(
                new WorkloadConnection(server, new TenantMemory().forOneIn("")), List.of("a", "b", "c"));
    }
}
