package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The check for sufficient nodes without caches, for the command. It writes nothing, and needs no running service. */
public record LiveCheck(LiveClusters live, Environment environment) {

    /** @param workload empty to use the Cluster's kubeconfig Secret */
    public HealthReport cluster(Key key, Optional<KubeApi> workload) {
        if (live.api().firstServed(Kinds.CLUSTERS).isEmpty()) {
            return notChecked("Cluster API is not installed here: check --kubeconfig and --context.");
        }

        Cluster cluster = live.cluster(key).orElse(null);
        if (cluster == null) {
            return notChecked("The Cluster " + key + " does not exist: check its name and -n.");
        }
        if (!cluster.active()) {
            return notChecked("The Cluster is " + (cluster.paused() ? "paused." : "being deleted."));
        }
        List<MachineDeployment> deployments = live.members(cluster, "machinedeployments", MachineDeployment::of);
        List<Machine> machines = live.members(cluster, "machines", Machine::of);
        List<String> domains = cluster.domainNames();
        NodeObservation observation = workload.map(api -> WorkloadReader.look(nodesOf(api), domains, machines))
                .orElseGet(() ->
                        WorkloadReader.look(new KubeconfigSecrets(live.api(), environment), key, domains, machines));
        Instant now = live.clock().instant();
        Map<String, Instant> out = observation
                .healthOf(cluster, machines, List.of(), Map.of(), now)
                .out(live.settings().notReadyGrace());
        return new SufficientNodes(
                        WorkerCounts.of(deployments, machines, observation), observation, List.copyOf(out.keySet()))
                .judge(cluster.sufficientNodes(), live.settings().progressDeadline(), now);
    }

    /** @param namespace a shoot's namespace in its seed */
    public HealthReport gardener(String namespace, KubeApi shoot) {
        List<JsonNode> deployments = all(namespace, Gardener.DEPLOYMENTS);
        if (deployments.isEmpty()) {
            return notChecked("The namespace " + namespace + " has no " + Gardener.DEPLOYMENTS.qualifiedName()
                    + ": check -n, and that the kubeconfig is the seed's.");
        }
        List<JsonNode> machines = all(namespace, Gardener.MACHINES);
        Gardener gardener = new Gardener();
        NodeObservation observation = WorkloadReader.attempt(nodesOf(shoot), gardener::addNode)
                .orElse(new NodeObservation.Listed(Map.of(), Map.of()));
        return new SufficientNodes(gardener.counted(deployments, machines), observation, List.of())
                .judge(
                        Optional.empty(),
                        live.settings().progressDeadline(),
                        live.clock().instant());
    }

    private WorkloadReader.NodeList nodesOf(KubeApi workload) {
        return nodes ->
                workload.within(KubeconfigSecrets.timeoutIn(environment)).forEach(Resource.NODES, Selection.ALL, nodes);
    }

    private List<JsonNode> all(String namespace, Resource resource) {
        return live.api()
                .firstServed(List.of(resource))
                .map(served -> live.api().list(served, Selection.in(namespace), object -> object))
                .orElse(List.of());
    }

    private static HealthReport notChecked(String why) {
        return HealthReport.uncounted(HealthReason.NOT_CHECKED, why);
    }
}
