package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.webhook.clusterspec.clusterapi.NameRules;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import io.zonewarden.zonalpool.PoolRules;
import io.zonewarden.zonalpool.ZonalPool;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Zonewarden's own objects, held to the CRDs that it ships and to its webhook. */
final class ZonewardenKinds {
    static final String GROUP = "zonewarden.io";

    private static final FieldPath TEMPLATE = FieldPath.of("spec", "template");
    private static final Pattern STEP = Pattern.compile("\\[(\\d{1,9})]|[^.\\[\\]]+");

    private final Map<String, Crd> crds = new TreeMap<>();

    List<Finding> check(JsonNode object, Origin origin, PodRules pods) {
        Findings findings = new Findings(object);
        Crd crd = crds().get(Json.text(object, "kind"));
        if (crd == null) {
            findings.wrongValue(FieldPath.of("kind"), "one of " + String.join(", ", crds().keySet()));
            return findings.list();
        }
        crd.check(findings);
        if (crd.kind().equals("ZonalPool")) {
            checkPool(findings, object, origin, pods);
        }
        return findings.list();
    }

    /** Loaded on first use, which most runs never reach. */
    private Map<String, Crd> crds() {
        if (crds.isEmpty()) {
            for (String file : Json.strings(shipped("Kustomization").path("resources"))) {
                Crd crd = Crd.of(shipped(file));
                crds.put(crd.kind(), crd);
            }
        }
        return crds;
    }

    private static JsonNode shipped(String file) {
        return Source.resource("/crds/" + file).objects().get(0);
    }

    private static void checkPool(Findings findings, JsonNode pool, Origin origin, PodRules pods) {
        NameRules.checkLength(findings);
        // The webhook sees only whole objects whose template the schema has admitted.
        if (!origin.isPatch()
                && findings.list().stream()
                        .noneMatch(found -> found.isError() && found.rule() != Rule.UNRENDERED_TEMPLATE)
                && !findings.reportPlaceholder(TEMPLATE)
                && !findings.reportPlaceholder(FieldPath.of("spec", "domains"))) {
            PoolRules.faults(new ZonalPool(pool))
                    .forEach(fault -> findings.add(Rule.INVALID_VALUE, pathOf(fault.field()), fault.message()));
            PoolRules.warnings(new ZonalPool(pool))
                    .forEach(warning -> findings.add(Rule.UNKNOWN_KEY, TEMPLATE.child("metadata"), warning));
        }
        JsonNode child = findings.at(TEMPLATE);
        if (PodSecurity.template(child).isPresent()) {
            findings.addAll(pods.check(child, origin.namespaceOf(pool), origin).stream()
                    .map(found -> found.under(TEMPLATE))
                    .toList());
        }
    }

    private static FieldPath pathOf(String field) {
        FieldPath path = FieldPath.ROOT;
        for (Matcher step = STEP.matcher(field); step.find(); ) {
            path = step.group(1) == null ? path.child(step.group()) : path.item(Integer.parseInt(step.group(1)));
        }
        return path;
    }
}
