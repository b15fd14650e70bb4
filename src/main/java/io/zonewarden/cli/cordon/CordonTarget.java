package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.List;

/** The Clusters that a cordon is for, and the policy that holds it. */
sealed interface CordonTarget permits ClusterTarget, FleetTarget {
    /** Follows a domain's name: "of Cluster default/prod". */
    String describe();

    /** The fields that name it in JSON output. */
    ObjectNode toJson();

    /** Where to list its Clusters. */
    Selection selection();

    boolean includes(Cluster cluster);

    /** Its Clusters as they are now, without their Machines. */
    List<ClusterContext> read();

    CordonEdit.Outcome write(CordonEdit edit);

    static void requireCrd(KubeApi api, Resource resource, String kind) {
        if (api.firstServed(List.of(resource)).isEmpty()) {
            throw new CommandFailure("the " + kind + " CRD is not installed; run kubectl apply -f k8s/crds");
        }
    }
}
