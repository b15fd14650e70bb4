package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What Cluster API refuses in a Cluster's topology once it has that Cluster's ClusterClass. */
public final class TopologyRules {
    /** @param variables empty if a patch's extension may define more */
    public record Definitions(Optional<Set<String>> variables, Set<String> deploymentClasses, Set<String> poolClasses) {
        public static Definitions of(JsonNode clusterClass) {
            JsonNode spec = clusterClass.path("spec");
            boolean discovers = spec.path("patches")
                    .valueStream()
                    .anyMatch(patch -> patch.path("external").has("discoverVariablesExtension"));
            return new Definitions(
                    discovers ? Optional.empty() : Optional.of(each(spec.path("variables"), "name")),
                    each(spec.at("/workers/machineDeployments"), "class"),
                    each(spec.at("/workers/machinePools"), "class"));
        }

        private static Set<String> each(JsonNode list, String field) {
            return list.valueStream()
                    .map(item -> Json.text(item, field))
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }

    private TopologyRules() {}

    /** "" if it has none, or its class is in another namespace. */
    public static String classOf(JsonNode cluster) {
        JsonNode topology = cluster.at("/spec/topology");
        String namespace = Json.text(
                topology.has("classNamespace") ? topology.path("classNamespace") : topology.at("/classRef/namespace"));
        return namespace.isEmpty() || namespace.equals(Key.of(cluster).namespace())
                ? Json.text(topology.has("class") ? topology.path("class") : topology.at("/classRef/name"))
                : "";
    }

    public static List<Finding> check(JsonNode cluster, Definitions definitions) {
        Findings findings = new Findings(cluster);
        definitions
                .variables()
                .ifPresent(variables -> List.of(
                                "variables", "controlPlane.variables.overrides", "workers.*.*.variables.overrides")
                        .forEach(list -> requireAmong(findings, list + ".*.name", "variable", variables)));
        requireAmong(findings, "workers.machineDeployments.*.class", "worker class", definitions.deploymentClasses());
        requireAmong(findings, "workers.machinePools.*.class", "worker class", definitions.poolClasses());
        return findings.list();
    }

    private static void requireAmong(Findings findings, String pattern, String what, Set<String> defined) {
        if (defined.stream().anyMatch(name -> Template.in(name).isPresent())) {
            return;
        }
        for (FieldPath path : findings.matching("spec.topology." + pattern)) {
            String name = Json.text(findings.at(path));
            if (!defined.contains(name)) {
                findings.add(
                        Rule.TOPOLOGY_UNKNOWN,
                        path,
                        "its ClusterClass has no " + what + " " + Findings.quote(name) + "; "
                                + Spelling.closest(name, defined)
                                        .map(meant -> "did you mean " + Findings.quote(meant) + "?")
                                        .orElse(
                                                defined.isEmpty()
                                                        ? "add it there"
                                                        : "use one of " + Text.list(List.copyOf(defined))));
            }
        }
    }
}
