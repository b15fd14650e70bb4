package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Optional;

/** Every namespace with a Cluster is one for which the API server calls the webhook that places Machines. */
final class NamespacesCheck {
    private NamespacesCheck() {}

    static Diagnosis run(Evidence evidence) {
        if (evidence.clusters().isEmpty()) {
            return Diagnosis.skipped("there is no Cluster yet");
        }
        Optional<JsonNode> webhook = evidence.webhook(Phase.MUTATING, "machines");
        if (webhook.isEmpty()) {
            return Diagnosis.skipped("no webhook for Machines is registered");
        }
        LabelSelector selector = LabelSelector.of(webhook.get().path("namespaceSelector"));
        List<String> leftOut = evidence.clusters().stream()
                .filter(context -> context.mode() != Mode.OFF)
                .map(context -> context.cluster().key().namespace())
                .distinct()
                .filter(namespace -> Optional.ofNullable(evidence.namespaces().get(namespace))
                        .filter(labels -> !selector.matches(labels))
                        .isPresent())
                .toList();
        if (leftOut.isEmpty()) {
            return Diagnosis.ok("the namespaceSelector leaves out no Cluster that is ours to place");
        }
        evidence.requirePolicies();
        return Diagnosis.fault(
                "Clusters in " + Text.list(leftOut) + " get no placement, as the namespaceSelector is " + selector,
                "widen the selector, move the Clusters, or give Zonewarden a namespace of its own. If it is meant,"
                        + " give those Clusters a policy with mode Off");
    }
}
