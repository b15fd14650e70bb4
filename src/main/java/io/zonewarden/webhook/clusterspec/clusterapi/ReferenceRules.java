package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A wrong reference is accepted, and its object then waits for ever. These warn, as its target may be kept elsewhere. */
public final class ReferenceRules {
    /** What else the input holds. */
    public interface Neighbours {
        boolean exists(String kind, String name);

        /** The names of that kind's objects beside the one being checked. */
        Collection<String> names(String kind);
    }

    private static final List<String> OF_MACHINES =
            List.of("spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef");
    private static final Map<String, List<String>> REFERENCES = Map.of(
            "Cluster",
            List.of("spec.infrastructureRef", "spec.controlPlaneRef"),
            "MachineDeployment",
            OF_MACHINES,
            "MachineSet",
            OF_MACHINES,
            "MachinePool",
            OF_MACHINES,
            "KubeadmControlPlane",
            List.of("spec.machineTemplate.infrastructureRef", "spec.machineTemplate.spec.infrastructureRef"),
            "ClusterClass",
            Stream.of(
                            "infrastructure",
                            "controlPlane",
                            "controlPlane.machineInfrastructure",
                            "workers.*.*.bootstrap",
                            "workers.*.*.infrastructure",
                            "workers.*.*.template.*")
                    .flatMap(part -> Stream.of("spec." + part + ".ref", "spec." + part + ".templateRef"))
                    .toList());
    private static final Set<String> REFER_TO_INSTANCES = Set.of("Cluster", "MachinePool");
    private static final int MOST_NAMES_SHOWN = 5;

    private ReferenceRules() {}

    public static List<Finding> check(JsonNode object, Neighbours neighbours) {
        Findings findings = new Findings(object);
        String kind = Json.text(object, "kind");
        for (String pattern : REFERENCES.getOrDefault(kind, List.of())) {
            for (FieldPath reference : findings.matching(pattern)) {
                String target = Json.text(findings.at(reference), "kind");
                if (!target.isEmpty() && !target.endsWith("Template") && !REFER_TO_INSTANCES.contains(kind)) {
                    findings.add(
                            Rule.REFERENCE_KIND,
                            reference.child("kind"),
                            Findings.quote(target) + " is not a template, and Cluster API copies one from here; use "
                                    + Findings.quote(target + "Template"));
                } else if (!findings.at(reference).has("namespace")
                        || findings.at(reference).path("namespace").equals(object.at("/metadata/namespace"))) {
                    checkName(findings, reference.child("name"), target, neighbours);
                }
            }
        }
        if (kind.equals("Cluster") && !TopologyRules.classOf(object).isEmpty()) {
            checkName(
                    findings,
                    object.at("/spec/topology").has("class")
                            ? FieldPath.of("spec", "topology", "class")
                            : FieldPath.of("spec", "topology", "classRef", "name"),
                    "ClusterClass",
                    neighbours);
        }
        return findings.list();
    }

    private static void checkName(Findings findings, FieldPath path, String kind, Neighbours neighbours) {
        String name = Json.text(findings.at(path));
        if (name.isEmpty() || neighbours.exists(kind, name)) {
            return;
        }
        List<String> others =
                neighbours.names(kind).stream().limit(MOST_NAMES_SHOWN).toList();
        if (!others.isEmpty()
                && others.stream().allMatch(other -> Template.in(other).isEmpty())) {
            findings.add(
                    Rule.REFERENCE_MISSING,
                    path,
                    "the input has no " + Text.truncate(kind, 63) + " named " + Findings.quote(name) + ", but has "
                            + others.stream().map(Findings::quote).collect(Collectors.joining(", "))
                            + "; correct one of the names, unless it is kept elsewhere");
        }
    }
}
