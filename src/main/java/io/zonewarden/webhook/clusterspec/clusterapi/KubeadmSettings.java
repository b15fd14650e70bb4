package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a KubeadmControlPlane says about its Cluster's network.
 *
 * @param confirmed whether these are known to be the settings in force. If not, kubeadm's rules only warn.
 * @param arguments those of kube-controller-manager
 */
public record KubeadmSettings(boolean confirmed, Map<String, String> arguments) {
    public static final String KIND = "KubeadmControlPlane";

    private static final KubeadmSettings DEFAULTS = new KubeadmSettings(false, Map.of());

    /** kubeadm's defaults, unless the Cluster names another kind of control plane. */
    public static Optional<KubeadmSettings> assumedFor(JsonNode cluster) {
        String kind = Json.text(cluster.at("/spec/controlPlaneRef/kind"));
        return kind.isEmpty() || kind.equals(KIND) ? Optional.of(DEFAULTS) : Optional.empty();
    }

    public static KubeadmSettings of(JsonNode controlPlane) {
        JsonNode configuration = controlPlane.at("/spec/kubeadmConfigSpec/clusterConfiguration");
        JsonNode extra = configuration.at("/controllerManager/extraArgs");
        Map<String, String> arguments = new HashMap<>();
        // A mapping in v1beta1, and a list in v1beta2.
        extra.forEachEntry((name, value) -> arguments.put(name, value.asText()));
        extra.valueStream()
                .filter(JsonNode::isObject)
                .forEach(item -> arguments.put(
                        Json.text(item, "name"), item.path("value").asText()));
        JsonNode own = configuration.path("networking");
        return new KubeadmSettings(
                !own.has("podSubnet") && !own.has("serviceSubnet") && !extra.isTextual(), Map.copyOf(arguments));
    }

    /** Whether a control plane was read at all. */
    boolean replacesDefaults() {
        return !equals(DEFAULTS);
    }

    public KubeadmSettings unconfirmed() {
        return new KubeadmSettings(false, arguments);
    }
}
