package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.List;
import java.util.stream.Collectors;

/** A Machine in a domain that does not exist never starts. Until a Cluster publishes domains, any name may be right. */
public final class DomainRules {
    public static final FieldPath DEPLOYMENT_DOMAIN = FieldPath.of("spec", "template", "spec", "failureDomain");

    private static final FieldPath WORKERS = FieldPath.of("spec", "topology", "workers");
    private static final int MOST_NAMES_SHOWN = 100;

    private DomainRules() {}

    /** @param workers a MachineDeployment, a MachineSet or a MachinePool */
    public static List<Finding> checkWorkers(JsonNode workers, PublishedDomains published) {
        Findings findings = new Findings(workers);
        check(findings, DEPLOYMENT_DOMAIN, "", published);
        checkList(findings, FieldPath.of("spec", "failureDomains"), "", published);
        return findings.list();
    }

    static void checkTopology(Findings findings, PublishedDomains published) {
        for (FieldPath deployment : findings.items(WORKERS.child("machineDeployments"))) {
            check(findings, deployment.child("failureDomain"), Json.text(findings.at(deployment), "name"), published);
        }
        for (FieldPath pool : findings.items(WORKERS.child("machinePools"))) {
            checkList(findings, pool.child("failureDomains"), Json.text(findings.at(pool), "name"), published);
        }
    }

    private static void checkList(Findings findings, FieldPath list, String pool, PublishedDomains published) {
        if (Json.isSet(findings.at(list)) && !findings.at(list).isArray()) {
            findings.wrongValue(list, "a list of names");
        }
        findings.items(list).forEach(item -> check(findings, item, pool, published));
    }

    static void check(Findings findings, FieldPath path, String pool, PublishedDomains published) {
        JsonNode value = findings.at(path);
        String name = Json.text(value);
        if (!Json.isSet(value)) {
            return;
        }
        if (!value.isTextual()) {
            findings.wrongValue(path, "a name, in quotes if it is a number");
        } else if (name.isEmpty()) {
            findings.add(
                    Rule.FAILURE_DOMAIN_EMPTY,
                    path,
                    "Cluster API refuses an empty failure domain; name one, or remove the field");
        } else if (published.domains().isEmpty()) {
            if (published.provisioned()) {
                findings.add(
                        Rule.FAILURE_DOMAINS_UNPUBLISHED,
                        path,
                        "the Cluster is provisioned and publishes no failure domains, so its provider may ignore "
                                + Findings.quote(name)
                                + "; declare the domains on the InfraCluster, or remove the field");
            }
        } else if (published.domains().stream()
                .noneMatch(domain -> domain.name().equals(name))) {
            reportUnknown(findings, path, pool + "/" + name, published);
        }
    }

    private static void reportUnknown(Findings findings, FieldPath path, String subject, PublishedDomains published) {
        String message =
                "the Cluster does not publish the failure domain " + Findings.show(findings.at(path)) + "; use one of "
                        + published.domains().stream()
                                .limit(MOST_NAMES_SHOWN)
                                .map(domain -> Text.truncate(domain.name(), 256))
                                .collect(Collectors.joining(", "));
        published
                .reasonToAcceptOthers()
                .ifPresentOrElse(
                        reason -> findings.addExcused(
                                Rule.FAILURE_DOMAIN_UNKNOWN, path, message, subject, "allowed because " + reason),
                        () -> findings.add(Rule.FAILURE_DOMAIN_UNKNOWN, path, message, subject));
    }
}
