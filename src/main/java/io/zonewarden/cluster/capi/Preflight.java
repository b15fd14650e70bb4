package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The checks that a MachineSet runs before it creates a Machine. Its status tells of them only once it owes one. */
public final class Preflight {
    public static final String SKIP = "machineset.cluster.x-k8s.io/skip-preflight-checks";
    private static final Pattern MINOR = Pattern.compile("v?1\\.(\\d{1,4})\\b.*");
    private static final int OLDEST_KUBELET = 3;

    private Preflight() {}

    /** The name of a check that would refuse a Machine of this set, with Cluster API's default flags. */
    public static Optional<String> failing(JsonNode cluster, JsonNode controlPlane, JsonNode set) {
        ControlPlaneVersions versions = ControlPlaneVersions.of(cluster, controlPlane);
        JsonNode template = set.at("/spec/template/spec");
        String version = Json.text(template, "version");
        int behind = minor(versions.desired())
                .flatMap(ahead -> minor(version).map(own -> ahead - own))
                .orElse(0);
        List<String> failing = new ArrayList<>();
        if (versions.mismatch("").isPresent()) {
            failing.add("ControlPlaneIsStable");
        }
        if (behind < 0 || behind > OLDEST_KUBELET) {
            failing.add("KubernetesVersionSkew");
        }
        if (behind != 0 && Json.text(template.at("/bootstrap/configRef/kind")).equals("KubeadmConfigTemplate")) {
            failing.add("KubeadmVersionSkew");
        }
        if (cluster.path("spec").has("topology")
                && ControlPlaneVersions.skew(version, versions.desired()).isPresent()) {
            failing.add("ControlPlaneVersionSkew");
        }
        List<String> skipped =
                List.of(Json.text(set.at("/metadata/annotations"), SKIP).strip().split("\\s*,\\s*"));
        return failing.stream()
                .filter(check -> !skipped.contains(check) && !skipped.contains("All"))
                .findFirst();
    }

    private static Optional<Integer> minor(String version) {
        Matcher parts = MINOR.matcher(version);
        return parts.matches() ? Optional.of(Integer.parseInt(parts.group(1))) : Optional.empty();
    }
}
