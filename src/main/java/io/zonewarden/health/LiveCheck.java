package io.zonewarden.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Kinds;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The check for sufficient nodes without caches, for the command. It writes nothing, and needs no running service. */
public record LiveCheck(KubeApi management, HealthSettings settings, Clock clock) {

    /** @param workload empty to use the Cluster's kubeconfig Secret */
    public Report cluster(Key key, Optional<KubeApi> workload) {
        Optional<Resource> clusters = management.firstServed(Kinds.CLUSTERS);
        if (clusters.isEmpty()) {
            return notChecked("Cluster API is not installed here: check --kubeconfig and --context.");
        }
        Cluster cluster =
                management.get(clusters.get().at(key)).map(Cluster::of).orElse(null);
        if (cluster == null) {
            return notChecked("The Cluster " + key + " does not exist: check its name and -n.");
        }
        if (!Surroundings.isChecked(cluster)) {
            return notChecked("The Cluster is " + (cluster.paused() ? "paused." : "being deleted."));
        }
        List<MachineDeployment> deployments = membersOf(key, Kinds.MACHINE_DEPLOYMENTS, MachineDeployment::of);
        List<Machine> machines = membersOf(key, Kinds.MACHINES, Machine::of);
        Sight sight = workload.map(api -> WorkloadReader.look(nodesOf(api), machines))
                .orElseGet(() -> new WorkloadReader(management, settings.workloadTimeout()).look(key, machines));
        return new SufficientNodes(Census.of(deployments, machines, sight), sight)
                .judge(cluster.sufficientNodes(), settings.progressDeadline(), clock.instant());
    }

    /** @param namespace a shoot's namespace in its seed */
    public Report gardener(String namespace, KubeApi shoot) {
        List<JsonNode> deployments = all(namespace, Gardener.DEPLOYMENTS);
        if (deployments.isEmpty()) {
            return notChecked("The namespace " + namespace + " has no " + Gardener.DEPLOYMENTS.qualifiedName()
                    + ": check -n, and that the kubeconfig is the seed's.");
        }
        List<JsonNode> machines = all(namespace, Gardener.MACHINES);
        Gardener gardener = new Gardener();
        Sight sight = WorkloadReader.attempt(nodesOf(shoot), gardener::addNode).orElse(new Sight.Seen(Map.of()));
        return new SufficientNodes(gardener.census(deployments, machines), sight)
                .judge(Optional.empty(), settings.progressDeadline(), clock.instant());
    }

    private WorkloadReader.NodeList nodesOf(KubeApi workload) {
        return nodes -> workload.within(settings.workloadTimeout()).forEach(Resource.NODES, Selection.ALL, nodes);
    }

    /** By field, as the service finds them: the label may be missing, or a hash. */
    private <T> List<T> membersOf(Key cluster, List<Resource> versions, Function<JsonNode, T> projection) {
        List<T> found = new ArrayList<>();
        management
                .firstServed(versions)
                .ifPresent(resource -> management.forEach(resource, Selection.in(cluster.namespace()), object -> {
                    if (Json.text(object.at("/spec/clusterName")).equals(cluster.name())) {
                        found.add(projection.apply(object));
                    }
                }));
        return found;
    }

    private List<JsonNode> all(String namespace, Resource resource) {
        return management
                .firstServed(List.of(resource))
                .map(served -> management.list(served, Selection.in(namespace), object -> object))
                .orElse(List.of());
    }

    private static Report notChecked(String why) {
        return Report.uncounted(Reason.NOT_CHECKED, why);
    }
}
