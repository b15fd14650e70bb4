package io.zonewarden.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.testing.StandInWorkloads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The workload cluster of a {@link SimulatedCluster}. Every write of the service to it is checked against the promises. */
public final class SimulatedWorkloads {
    public final FakeApiServer server;

    /** The cloud says of every dead VM that it is off. */
    public boolean cloudKnows;

    /** The zones whose Nodes are Ready while their pods are not. */
    public final Set<String> gray = new HashSet<>();

    /** Each pod that the service has removed. */
    public final List<String> removed = new ArrayList<>();

    private final StandInWorkloads kubernetes;
    private final SimulatedCluster world;
    private final Set<String> statefulNodes = new HashSet<>();
    private boolean ticking;

    /** @param beforeWrite may end the service */
    SimulatedWorkloads(SimulatedCluster world, Runnable beforeWrite) {
        this.world = world;
        server = new FakeApiServer(world.clock);
        kubernetes = new StandInWorkloads(server, "default");
        server.admission.add(write -> {
            if (!ticking) {
                beforeWrite.run();
                check(write);
            }
        });
    }

    public static WorkloadAccess accessTo(KubeApi workload) {
        return new SimulatedService.SimulatedAccess(Optional.of(workload));
    }

    public int serving(String app) {
        return kubernetes.serving(app);
    }

    public List<WorkloadNode> nodes() {
        return server.all("nodes").stream()
                .map(node -> WorkloadNode.of(node.json, List.of()))
                .toList();
    }

    public long podsIn(String zone) {
        return server.all("pods").stream()
                .flatMap(pod -> node(Json.text(pod.json.at("/spec/nodeName"))).stream())
                .filter(node -> zone.equals(node.ownLabels().get(StandInWorkloads.ZONE)))
                .count();
    }

    public boolean isClean() {
        return nodes().stream()
                .allMatch(node -> node.changes().isEmpty()
                        && node.labels().size() == 2
                        && !node.hasTaint(Taint.OUT_OF_SERVICE)
                        && !node.unschedulable());
    }

    void tick() {
        Map<String, StandInWorkloads.Vm> vms = new TreeMap<>();
        for (SimulatedMachine machine : world.workers()) {
            StandInWorkloads.Power up =
                    gray.contains(machine.zone()) ? StandInWorkloads.Power.GRAY : StandInWorkloads.Power.ON;
            StandInWorkloads.Power down = cloudKnows ? StandInWorkloads.Power.OFF : StandInWorkloads.Power.SILENT;
            // A Node is Ready when it registers here.
            if (machine.hasNode()
                    && !machine.nodeDeleted
                    && (world.nodeIsUp(machine) || node(machine.name()).isPresent())) {
                vms.put(
                        machine.name(),
                        new StandInWorkloads.Vm(
                                machine.zone(), world.nodeIsUp(machine) ? up : down, machine.deleting()));
            }
        }
        ticking = true;
        kubernetes.reconcile(vms, world.clock.instant());
        ticking = false;
        server.all("pods").stream()
                .filter(pod -> Json.text(pod.json.at("/metadata/ownerReferences/0/kind"))
                        .equals("StatefulSet"))
                .forEach(pod -> statefulNodes.add(Json.text(pod.json.at("/spec/nodeName"))));
    }

    boolean hasHadStatefulPodOn(SimulatedMachine machine) {
        return statefulNodes.contains(machine.name());
    }

    void requireRestored(SimulatedMachine returning) {
        assertThat(node(returning.name()).filter(node -> !node.changes().isEmpty()))
                .as("the Node of a Machine that is given back")
                .isEmpty();
    }

    private Optional<WorkloadNode> node(String name) {
        return server.find("nodes", Key.clusterScoped(name)).map(node -> WorkloadNode.of(node.json, List.of()));
    }

    private void check(FakeApiServer.Write write) {
        if (write.plural().equals("nodes")) {
            WorkloadNode before = WorkloadNode.of(write.target().json, List.of());
            WorkloadNode after = WorkloadNode.of(write.after(), List.of());
            assertThat(after.hasTaint(Taint.OUT_OF_SERVICE)
                            && !before.hasTaint(Taint.OUT_OF_SERVICE)
                            && !before.hasTaint(Taint.SHUT_DOWN))
                    .as("a fence on silence: %s", after)
                    .isFalse();
            assertThat(after.labels().containsKey(StandInWorkloads.ZONE)
                            || after.unschedulable()
                            || !after.taints().isEmpty())
                    .as("a label off a Node that takes pods: %s", after)
                    .isTrue();
            assertThat(after.ownLabels().get(StandInWorkloads.ZONE))
                    .as("the way back: %s", after)
                    .isNotNull()
                    .isEqualTo(before.ownLabels().get(StandInWorkloads.ZONE));
            return;
        }
        JsonNode pod = write.target().json;
        String app = Json.text(pod.at("/metadata/labels/app"));
        removed.add(write.target().name());
        if (Condition.is(pod, "Ready", "True")) {
            assertThat(serving(app)).as("pods of %s before one is evicted", app).isGreaterThan(1);
            assertThat(node(Json.text(pod.at("/spec/nodeName")))).get().matches(WorkloadNode::unschedulable);
        }
    }
}
