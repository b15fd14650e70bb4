package io.zonewarden.simulation;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.simulation.SimulatedCluster.Zone;
import java.time.Instant;
import java.util.Optional;
import java.util.Random;

/** The cloud, and the controllers of Machines and health checks, for a {@link SimulatedCluster}. */
record MachineControllers(SimulatedCluster world, Random random) {
    boolean nodeIsUp(SimulatedMachine machine) {
        return machine.hasNode()
                && !machine.terminated
                && !machine.nodeDeleted
                && zoneOf(machine).compareTo(Zone.FULL) <= 0;
    }

    /** What happens whether or not Cluster API is looking. */
    void followNode(SimulatedMachine machine) {
        Instant now = world.clock.instant();
        machine.nodeDeleted |= machine.hasNode() && zoneOf(machine) == Zone.GONE;
        boolean down = machine.hasNode() && !nodeIsUp(machine);
        machine.downSince = down ? machine.downSince.or(() -> Optional.of(now)) : Optional.empty();
        machine.lastDown = down ? now : machine.lastDown;
    }

    /** Makes the Cluster's probe and its MachineHealthCheck say what the world's switches do. */
    void publish() {
        JsonNode probe = world.cluster.json.at("/status/conditions/0");
        if (world.nodesUnseen != Json.text(probe, "reason").equals("ProbeFailed")) {
            world.cluster
                    .edit("/status")
                    .putArray("conditions")
                    .addObject()
                    .put("type", "RemoteConnectionProbe")
                    .put("status", world.nodesUnseen ? "False" : "True")
                    .put("reason", world.nodesUnseen ? "ProbeFailed" : "ProbeSucceeded")
                    .put("lastTransitionTime", world.clock.instant().toString());
        }
        if (world.healthCheck && world.server.all("machinehealthchecks").isEmpty()) {
            world.server.add(yaml("""
                    apiVersion: cluster.x-k8s.io/v1beta2
                    kind: MachineHealthCheck
                    metadata: {namespace: default, name: prod, labels: {cluster.x-k8s.io/cluster-name: prod}}
                    spec: {clusterName: prod, checks: {unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: %d}]}}
                    """, world.healthCheckTimeout.toSeconds()));
        }
    }

    void reconcile(SimulatedMachine machine) {
        Instant now = world.clock.instant();
        if (machine.deleting() && zoneOf(machine) != Zone.DARK && !machine.deletionHangs && random.nextBoolean()) {
            world.server.remove(machine);
            return;
        }
        if (!machine.hasNode()
                && !machine.deleting()
                && zoneOf(machine) == Zone.OK
                && !world.brokenTemplates.contains(machine.view().deployment())
                && random.nextBoolean()) {
            machine.edit("/status/nodeRef").put("name", machine.name());
            machine.edit("/status").put("failureDomain", machine.zone());
        }
        if (machine.hasNode() && world.nodesUnseen) {
            machine.set("NodeReady", "Unknown", "ConnectionDown", now);
        } else if (machine.nodeDeleted) {
            machine.set("NodeReady", "False", "NodeDeleted", now);
        } else if (machine.hasNode()) {
            machine.set("NodeReady", nodeIsUp(machine) ? "True" : "Unknown", "Node", now);
        }
        if (!world.nodesUnseen) {
            machine.observe();
            checkHealth(machine, now);
        }
    }

    /** It goes by the Node's own time, and waits for none that has been deleted. */
    private void checkHealth(SimulatedMachine machine, Instant now) {
        if (world.healthCheck
                && machine.json.path("metadata").path("labels").has(SimulatedCluster.TOPOLOGY_POOL)
                && !machine.has(Names.SKIP_REMEDIATION)) {
            Instant deadline = machine.hasNode()
                    ? machine.downSince.orElse(now).plus(world.healthCheckTimeout)
                    : machine.view().created().plus(world.healthCheckTimeout.multipliedBy(3));
            String verdict = machine.nodeDeleted || now.isAfter(deadline) ? "False" : "True";
            machine.set("HealthCheckSucceeded", verdict, "", now);
            machine.set("OwnerRemediated", verdict, "", now);
        }
    }

    private Zone zoneOf(SimulatedMachine machine) {
        return world.zones.getOrDefault(machine.zone(), Zone.OK);
    }
}
