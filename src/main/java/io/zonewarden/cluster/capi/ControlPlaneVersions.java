package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The Kubernetes versions that a MachineSet's preflight checks read from a Cluster's control plane object. A hosted
 * control plane has no Machines, so nothing else tells them.
 *
 * @param desired "" when the control plane names none, and then nothing is checked
 * @param others those that it still runs, and the one that its Cluster's topology asks for
 */
public record ControlPlaneVersions(String desired, List<String> others) {
    public static ControlPlaneVersions of(JsonNode cluster, JsonNode controlPlane) {
        JsonNode status = controlPlane.path("status");
        return new ControlPlaneVersions(
                Json.text(controlPlane.path("spec"), "version"),
                Stream.concat(
                                Stream.of(status, cluster.at("/spec/topology")),
                                status.path("versions").valueStream())
                        .map(holder -> Json.text(holder, "version"))
                        .toList());
    }

    /** Why a MachineSet whose template has this version may be refused a new Machine. */
    public Optional<String> mismatch(String template) {
        return others.stream()
                .filter(other -> differ(other, desired))
                .findFirst()
                .map(other -> "the control plane is between the versions " + other + " and " + desired
                        + ", so Cluster API may refuse a replacement")
                .or(() -> skew(template, desired));
    }

    /** Which differences the preflight checks refuse depends on the Cluster's providers, so any of them counts. */
    public static Optional<String> skew(String template, String controlPlane) {
        return differ(template, controlPlane)
                ? Optional.of("its template has version " + template + " and the control plane " + controlPlane
                        + ", so Cluster API may refuse a replacement")
                : Optional.empty();
    }

    /** Only the numbers that both have are compared: k0smotron adds "+k0s.0" or "-k0s.0", and EKS omits the patch. */
    private static boolean differ(String one, String other) {
        return !one.isEmpty()
                && !other.isEmpty()
                && !numbers(one).startsWith(numbers(other))
                && !numbers(other).startsWith(numbers(one));
    }

    private static String numbers(String version) {
        return version.replaceAll("^v|[-+].*", "") + ".";
    }
}
