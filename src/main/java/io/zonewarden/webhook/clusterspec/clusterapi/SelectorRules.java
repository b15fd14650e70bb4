package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A MachineSet finds its Machines by its selector, and creates more for as long as it finds too few. */
public final class SelectorRules {
    private static final FieldPath SELECTOR = FieldPath.of("spec", "selector");
    private static final FieldPath LABELS = FieldPath.of("spec", "template", "metadata", "labels");

    /** One entry of matchLabels or matchExpressions. */
    private record Requirement(FieldPath path, String key, String operator, List<String> values) {
        boolean accepts(Optional<String> label) {
            return switch (operator) {
                case "In" -> label.filter(values::contains).isPresent();
                case "NotIn" -> label.filter(values::contains).isEmpty();
                case "Exists" -> label.isPresent();
                case "DoesNotExist" -> label.isEmpty();
                default -> true;
            };
        }

        boolean reportPlaceholder(Findings findings) {
            return findings.reportPlaceholder(path)
                    || findings.reportPlaceholder(path.child("values"))
                    || findings.items(path.child("values")).stream().anyMatch(findings::reportPlaceholder);
        }
    }

    private SelectorRules() {}

    /** Cluster API overwrites this label on each Machine with the MachineDeployment's name, whatever its template says. */
    public static List<Finding> checkDeploymentName(JsonNode deployment) {
        Findings findings = new Findings(deployment);
        String name = Key.of(deployment).name();
        for (Requirement requirement : requirements(findings)) {
            if (requirement.key().equals(Names.DEPLOYMENT_NAME)
                    && !name.isEmpty()
                    && !requirement.accepts(Optional.of(name))
                    && !requirement.reportPlaceholder(findings)
                    && !findings.reportPlaceholder(FieldPath.of("metadata", "name"))) {
                findings.add(
                        Rule.SELECTOR_OTHER_DEPLOYMENT,
                        requirement.path(),
                        "Cluster API labels the Machines with this MachineDeployment's name, " + Findings.quote(name)
                                + ", so this selector would never find them and Machines would be created without end; remove "
                                + Names.DEPLOYMENT_NAME + " from the selector and from the template's labels");
            }
        }
        return findings.list();
    }

    static void checkTemplateLabels(Findings findings) {
        for (Requirement requirement : requirements(findings)) {
            FieldPath label = LABELS.child(requirement.key());
            Optional<String> value =
                    Optional.of(findings.at(label)).filter(Json::isSet).map(JsonNode::asText);
            // Cluster API sets the cluster's name in both places.
            if (!requirement.key().equals(Names.CLUSTER_NAME)
                    && !requirement.accepts(value)
                    && !requirement.reportPlaceholder(findings)
                    && !findings.reportPlaceholder(label)
                    && !findings.at(LABELS).isTextual()) {
                findings.add(
                        Rule.SELECTOR_MISMATCH,
                        requirement.path(),
                        "the selector does not match the template, whose label " + Findings.quote(requirement.key())
                                + " is " + value.map(Findings::quote).orElse("absent") + "; make them agree in "
                                + LABELS);
            }
        }
    }

    private static List<Requirement> requirements(Findings findings) {
        List<Requirement> requirements = new ArrayList<>();
        FieldPath labels = SELECTOR.child("matchLabels");
        findings.at(labels)
                .forEachEntry((key, value) ->
                        requirements.add(new Requirement(labels.child(key), key, "In", List.of(value.asText("")))));
        for (FieldPath path : findings.items(SELECTOR.child("matchExpressions"))) {
            JsonNode expression = findings.at(path);
            requirements.add(new Requirement(
                    path,
                    Json.text(expression, "key"),
                    Json.text(expression, "operator"),
                    Json.strings(expression.path("values"))));
        }
        return requirements;
    }
}
