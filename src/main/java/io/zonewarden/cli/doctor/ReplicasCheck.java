package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The Deployment has the Ready replicas that it asks for. */
final class ReplicasCheck {
    private static final Resource PODS = new Resource("", "v1", "pods");

    private ReplicasCheck() {}

    static Diagnosis run(Evidence evidence) {
        return evidence.install()
                .map(install -> judge(install, () -> podsOf(install, evidence.api())))
                .orElseGet(() -> Diagnosis.fault(
                        "there is no Deployment of Zonewarden in " + evidence.place(),
                        "install it, or check --context and -n"));
    }

    static Diagnosis judge(ServiceDeployment install, Supplier<List<JsonNode>> pods) {
        JsonNode deployment = install.deployment();
        int desired = deployment.at("/spec/replicas").asInt(1);
        int ready = deployment.at("/status/readyReplicas").asInt();
        if (desired == 0) {
            return Diagnosis.fault(
                    "Deployment " + install.key() + " is scaled to 0",
                    "run `"
                            + install.kubectl(
                                    "scale deployment " + install.key().name() + " --replicas=2") + "`");
        }
        String count = ready + " of " + desired + " Ready in Deployment " + install.key();
        List<String> stalled = deployment
                .at("/status/conditions")
                .valueStream()
                .filter(condition -> is(condition, "ReplicaFailure", "True") || is(condition, "Progressing", "False"))
                .map(condition -> Json.text(condition, "message"))
                .toList();
        // The old pods of a failed upgrade stay Ready, and Kubernetes takes ten minutes to call it stalled.
        boolean rolledOut = deployment.at("/status/updatedReplicas").asInt() >= desired
                && deployment.at("/status/replicas").asInt() <= desired;
        if (ready >= desired && rolledOut && stalled.isEmpty()) {
            return Diagnosis.ok(count);
        }
        List<String> causes = Stream.concat(
                        stalled.stream(), pods.get().stream().flatMap(ReplicasCheck::troubles))
                .distinct()
                .toList();
        String why = causes.isEmpty() ? "" : ": " + Text.list(causes);
        String remedy = "see `"
                + install.kubectl("describe pods -l '" + install.members().labels() + "'") + "` and `"
                + install.logCommand() + "`";
        return ready >= desired
                ? Diagnosis.warning(count + ", but its rollout has not finished" + why, remedy)
                : Diagnosis.fault(count + why, remedy);
    }

    /** They only explain a finding, which stands without them. */
    private static List<JsonNode> podsOf(ServiceDeployment install, KubeApi api) {
        try {
            return api.list(PODS, install.members(), pod -> pod);
        } catch (ApiException unread) {
            return List.of();
        }
    }

    private static Stream<String> troubles(JsonNode pod) {
        return Stream.concat(
                pod.at("/status/conditions")
                        .valueStream()
                        .filter(condition -> is(condition, "PodScheduled", "False"))
                        .map(condition -> Json.text(condition, "message")),
                pod.at("/status/containerStatuses")
                        .valueStream()
                        .map(container -> Json.text(container.at("/state/waiting/reason")))
                        .filter(reason -> !reason.isEmpty())
                        .map(reason -> Key.of(pod).name() + " is in " + reason));
    }

    private static boolean is(JsonNode condition, String type, String status) {
        return Json.text(condition, "type").equals(type)
                && Json.text(condition, "status").equals(status);
    }
}
