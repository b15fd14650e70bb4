package io.zonewarden.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.FailureDomain;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.FieldPath;
import io.zonewarden.text.Text;
import java.util.List;
import java.util.stream.Collectors;

/** A Machine in a domain that does not exist never starts. Until a Cluster publishes domains, any name may be right. */
public final class DomainRules {
    public static final FieldPath DEPLOYMENT_DOMAIN = FieldPath.of("spec", "template", "spec", "failureDomain");

    private static final FieldPath WORKERS = FieldPath.of("spec", "topology", "workers");
    private static final int MOST_NAMES_SHOWN = 100;

    private DomainRules() {}

    /** @param domains those that its Cluster publishes */
    public static List<Finding> checkDeployment(JsonNode deployment, List<FailureDomain> domains) {
        Findings findings = new Findings(deployment);
        check(findings, DEPLOYMENT_DOMAIN, "", domains);
        return findings.list();
    }

    static void checkTopology(Findings findings, List<FailureDomain> domains) {
        for (FieldPath deployment : findings.items(WORKERS.child("machineDeployments"))) {
            check(findings, deployment.child("failureDomain"), Json.text(findings.at(deployment), "name"), domains);
        }
        for (FieldPath pool : findings.items(WORKERS.child("machinePools"))) {
            for (FieldPath domain : findings.items(pool.child("failureDomains"))) {
                check(findings, domain, Json.text(findings.at(pool), "name"), domains);
            }
        }
    }

    private static void check(Findings findings, FieldPath path, String pool, List<FailureDomain> domains) {
        JsonNode value = findings.at(path);
        String name = Json.text(value);
        if (Json.isSet(value) && !value.isTextual()) {
            findings.wrongValue(path, "a name, in quotes if it is a number");
        } else if (!name.isEmpty()
                && !domains.isEmpty()
                && domains.stream().noneMatch(domain -> domain.name().equals(name))) {
            String valid = domains.stream()
                    .limit(MOST_NAMES_SHOWN)
                    .map(domain -> Text.truncate(domain.name(), 256))
                    .collect(Collectors.joining(", "));
            findings.add(
                    Rule.FAILURE_DOMAIN_UNKNOWN,
                    path,
                    "the Cluster does not publish the failure domain " + Findings.quote(name) + "; use one of " + valid,
                    pool + "/" + name);
        }
    }
}
