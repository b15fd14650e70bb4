package io.zonewarden.webhook.clusterspec.pharos;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.Document;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Position;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.ArrayList;
import java.util.List;

/** A Pharos file kept in a ConfigMap. */
public final class PharosConfigMap {
    static final String NO_HOSTS = "zonewarden.io/no-hosts";

    private static final String LABEL = "zonewarden.io/cluster-spec";
    private static final String KEY = "cluster.yml";
    private static final FieldPath FILE = FieldPath.of("data", KEY);

    private PharosConfigMap() {}

    public static boolean isLabelled(JsonNode configMap) {
        return Json.text(configMap.at("/metadata/labels"), LABEL).equals("pharos");
    }

    /** Nothing for a ConfigMap without the label. Paths go on into the file, and messages give its line. */
    public static List<Finding> check(JsonNode configMap, boolean hostsElsewhere) {
        if (!isLabelled(configMap)) {
            return List.of();
        }
        List<Document> documents = new ArrayList<>();
        try {
            Source.of(KEY, Json.text(FILE.in(configMap))).read(document -> {
                if (documents.size() < 2) {
                    documents.add(document);
                }
            });
        } catch (ManifestException e) {
            return List.of(inFile(Finding.of(e), e.position()));
        }
        if (documents.isEmpty()) {
            return List.of(new Finding(
                    Rule.MISSING_FIELD,
                    FILE,
                    "required; put the Pharos file here as text, or remove the label " + LABEL,
                    ""));
        }
        Document file = documents.get(0);
        boolean noHosts = hostsElsewhere
                || Json.text(configMap.at("/metadata/annotations"), NO_HOSTS).equals("true");
        List<Finding> findings = new ArrayList<>();
        PharosRules.check(file.root(), noHosts)
                .forEach(found -> findings.add(inFile(found, file.positionOf(found.path()))));
        file.repeatedKeys().forEach(key -> findings.add(inFile(Finding.of(key), key.again())));
        if (documents.size() > 1) {
            findings.add(inFile(
                    new Finding(
                            Rule.INVALID_VALUE, FieldPath.ROOT, "Pharos reads only the first document; keep one", ""),
                    documents.get(1).positionOf(FieldPath.ROOT)));
        }
        return findings;
    }

    private static Finding inFile(Finding finding, Position position) {
        return new Finding(
                        finding.rule(),
                        finding.path(),
                        "line " + position.line() + ": " + finding.message(),
                        finding.subject())
                .under(FILE);
    }
}
