package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.pharos.PharosConfigMap;
import io.zonewarden.webhook.clusterspec.pharos.PharosRules;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives a document to its rules, once for each kustomize build that uses it. */
final class DocumentChecker {
    private final CheckOptions options;
    private final PodRules pods;
    private final ClusterApiChecker clusterApi = new ClusterApiChecker();
    private final ZonewardenKinds ownKinds = new ZonewardenKinds();

    DocumentChecker(CheckOptions options, PodRules pods) {
        this.options = options;
        this.pods = pods;
    }

    /** Records what the rules for other documents need of this one. */
    void index(JsonNode object, Origin origin) {
        if (DocumentType.isCore(object, "Namespace")) {
            pods.indexNamespace(object, origin);
        } else if (PodSecurity.template(object).isPresent()) {
            pods.indexWorkload(object, origin);
        } else {
            clusterApi.index(object, origin);
        }
    }

    /** A fault that several builds share is reported once, and as an error if it is one in any of them. */
    List<Finding> check(JsonNode document, DocumentType type, List<Origin> origins) {
        if (origins.size() == 1) {
            return check(document, type, origins.get(0));
        }
        Map<List<Object>, Finding> distinct = new LinkedHashMap<>();
        for (Origin origin : origins) {
            check(document, type, origin)
                    .forEach(finding -> distinct.merge(
                            List.of(finding.rule(), finding.path(), finding.subject()),
                            finding,
                            (first, later) -> later.isError() && !first.isError() ? later : first));
        }
        return List.copyOf(distinct.values());
    }

    private List<Finding> check(JsonNode document, DocumentType type, Origin origin) {
        if (origin.isPatch() && Json.text(document, "$patch").equals("delete")) {
            return List.of();
        }
        JsonNode object = TypeSpelling.corrected(document);
        Findings findings = new Findings(document);
        if (type != DocumentType.PHAROS) {
            TypeSpelling.report(findings, object);
            if (!findings.reportPlaceholder(FieldPath.of("metadata", "name"))) {
                findings.reportPlaceholder(FieldPath.of("metadata", "namespace"));
            }
        }
        findings.addAll(
                switch (type) {
                    case PHAROS -> PharosRules.check(object, options.noHosts());
                    case PHAROS_CONFIG_MAP -> PharosConfigMap.check(object, options.noHosts());
                    case CLUSTER_API -> clusterApi.check(object, origin);
                    case ZONEWARDEN -> ownKinds.check(object, origin, pods);
                    case NAMESPACE -> pods.checkLabels(object);
                    case WORKLOAD -> pods.check(object, pods.namespaceOf(object, origin), origin);
                });
        return findings.list().stream()
                .filter(finding -> !origin.isPatch() || finding.rule() != Rule.MISSING_FIELD)
                .map(finding -> finding.rule() != Rule.UNRENDERED_TEMPLATE && origin.mayPatch(object, finding)
                        ? finding.excused(Origin.MAY_BE_PATCHED)
                        : finding)
                .toList();
    }
}
