package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.webhook.clusterspec.pharos.PharosConfigMap;
import io.zonewarden.webhook.clusterspec.pharos.PharosFiles;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import java.util.Optional;

/** The documents that have rules. */
enum DocumentType {
    PHAROS,
    PHAROS_CONFIG_MAP,
    CLUSTER_API,
    ZONEWARDEN,
    NAMESPACE,
    WORKLOAD;

    /** @param object with its type's spelling corrected */
    static Optional<DocumentType> of(JsonNode object, Input input, boolean noHosts) {
        String name = input.source().name();
        if (input.inFolder()
                ? PharosFiles.recognisesInFolder(object, name, noHosts)
                : PharosFiles.recognises(object, name, noHosts)) {
            return Optional.of(PHAROS);
        }
        if (ClusterApiChecker.hasRulesFor(object)) {
            return Optional.of(CLUSTER_API);
        }
        if (groupOf(object).equals(ZonewardenKinds.GROUP)) {
            return Optional.of(ZONEWARDEN);
        }
        if (isCore(object, "ConfigMap") && PharosConfigMap.isLabelled(object)) {
            return Optional.of(PHAROS_CONFIG_MAP);
        }
        if (isCore(object, "Namespace") && PodRules.hasLabels(object)) {
            return Optional.of(NAMESPACE);
        }
        return PodSecurity.template(object)
                .filter(pod -> object.has("apiVersion"))
                .map(pod -> WORKLOAD);
    }

    /** "" for the core group. */
    static String groupOf(JsonNode object) {
        return Resource.groupOf(Json.text(object, "apiVersion"));
    }

    static boolean isCore(JsonNode object, String kind) {
        return Json.text(object, "kind").equals(kind)
                && Json.text(object, "apiVersion").equals("v1");
    }
}
