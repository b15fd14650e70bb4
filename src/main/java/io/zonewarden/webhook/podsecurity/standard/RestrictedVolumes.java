package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Storage comes through the Kubernetes API, not from a driver or a path that the pod names itself. */
final class RestrictedVolumes {
    private static final Set<String> ALLOWED = Set.of(
            "configMap",
            "csi",
            "downwardAPI",
            "emptyDir",
            "ephemeral",
            "image",
            "persistentVolumeClaim",
            "projected",
            "secret");
    /** Kubernetes calls any other source "unknown". */
    private static final Set<String> KNOWN = Set.of(
            "awsElasticBlockStore",
            "azureDisk",
            "azureFile",
            "cephfs",
            "cinder",
            "fc",
            "flexVolume",
            "flocker",
            "gcePersistentDisk",
            "gitRepo",
            "glusterfs",
            "hostPath",
            "iscsi",
            "nfs",
            "photonPersistentDisk",
            "portworxVolume",
            "quobyte",
            "rbd",
            "scaleIO",
            "storageos",
            "vsphereVolume");

    private RestrictedVolumes() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        Set<String> types = new TreeSet<>();
        JsonNode volumes = pod.spec().path("volumes");
        for (int i = 0; i < volumes.size(); i++) {
            String source = forbiddenSource(volumes.path(i));
            if (!source.isEmpty()) {
                types.add(KNOWN.contains(source) ? source : "unknown");
                found.add(pod, Json.text(volumes.path(i), "name"), Fix.REMOVE, "volumes", Integer.toString(i), source);
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        return found.violation(
                "restricted volume types",
                Wording.uses("volume", found.values()) + Wording.named("restricted volume type", List.copyOf(types)));
    }

    /** "" for an allowed source, and for none at all, which the API server turns into an emptyDir. */
    private static String forbiddenSource(JsonNode volume) {
        for (Map.Entry<String, JsonNode> field : volume.properties()) {
            String source = field.getKey();
            if (!source.equals("name") && !ALLOWED.contains(source) && Json.isSet(field.getValue())) {
                return source;
            }
        }
        return "";
    }
}
