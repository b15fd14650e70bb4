package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.util.List;

/** Cluster API's managers outlive the loss of a Node. Their webhooks fail closed, so our writes to Machines need them. */
final class ManagersCheck {
    private static final String PROVIDER_LABEL = "cluster.x-k8s.io/provider";

    private ManagersCheck() {}

    static Diagnosis run(KubeApi api) {
        return judge(
                api.list(Resource.DEPLOYMENTS, Selection.ALL.withLabels(PROVIDER_LABEL), deployment -> deployment));
    }

    static Diagnosis judge(List<JsonNode> deployments) {
        List<JsonNode> managers = deployments.stream()
                .filter(deployment -> !new ServiceDeployment(deployment).isOurs())
                .toList();
        if (managers.isEmpty()) {
            return Diagnosis.skipped("no Deployment has the label " + PROVIDER_LABEL);
        }
        List<String> single = managers.stream()
                .filter(manager -> manager.at("/spec/replicas").asInt(1) < 2)
                .map(manager -> Key.of(manager).toString())
                .toList();
        if (single.isEmpty()) {
            return Diagnosis.ok(
                    "each of Cluster API's " + Text.count(managers.size(), "manager") + " has more than one replica");
        }
        return Diagnosis.warning(
                "these managers of Cluster API have no second replica: " + Text.list(single)
                        + ". If their zone is lost, no Machine can be held, detached or created until they run elsewhere",
                "give each two replicas in different zones; they elect a leader");
    }
}
