package io.zonewarden.webhook.clusterspec.pharos;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.clusterspec.findings.Spelling;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells a Pharos file, which has no {@code kind}, from the other YAML in a repository. */
public final class PharosFiles {
    /** The schema's sections, repeated so that a run without a Pharos file never loads it. */
    static final List<String> SECTIONS = List.of(
            "hosts",
            "name",
            "api",
            "network",
            "etcd",
            "authentication",
            "cloud",
            "audit",
            "kubelet",
            "kube_proxy",
            "control_plane",
            "telemetry",
            "pod_security_policy",
            "admission_plugins",
            "container_runtime",
            "manifests");

    private static final Pattern USUAL_NAME = Pattern.compile("(^|[/\\\\])cluster\\.(ya?ml|json)$");

    private static final Set<String> ROLES = Set.of("master", "worker");
    private static final List<String> NETWORK_KEYS =
            List.of("service_cidr", "dns_replicas", "weave", "calico", "firewalld");

    private PharosFiles() {}

    /** For a file that was found in a folder, where many other tools have {@code hosts} and a {@code network} too. */
    public static boolean recognisesInFolder(JsonNode document, String fileName, boolean expected) {
        JsonNode hosts = document.path("hosts");
        boolean usualName = USUAL_NAME.matcher(fileName).find();
        boolean listsHosts = hosts.isArray()
                && hosts.valueStream()
                        .anyMatch(
                                host -> host.has("address") && (usualName || ROLES.contains(Json.text(host, "role"))));
        boolean hasOwnKey = NETWORK_KEYS.stream().anyMatch(document.path("network")::has);
        return recognises(document, fileName, expected)
                && (listsHosts
                        || document.path("network").has("pod_network_cidr")
                        || (usualName && (expected || hasOwnKey))
                        || (expected && hasOwnKey));
    }

    /** @param expected whether the user has said that Pharos files are among the input */
    public static boolean recognises(JsonNode document, String fileName, boolean expected) {
        if (!document.isObject() || document.has("kind") || document.has("apiVersion")) {
            return false;
        }
        JsonNode hosts = document.path("hosts");
        JsonNode network = document.path("network");
        if (network.has("pod_network_cidr")
                || (hosts.isArray() && hosts.valueStream().anyMatch(host -> host.has("address") && host.has("role")))) {
            return true;
        }
        Set<String> sections = document.propertyStream()
                .flatMap(field -> Spelling.closest(field.getKey(), SECTIONS).stream())
                .collect(Collectors.toSet());
        if (sections.isEmpty() || 2 * sections.size() < document.size()) {
            return false;
        }
        // An Ansible play has a name and hosts too, but its hosts are a pattern; other tools list plain names.
        return USUAL_NAME.matcher(fileName).find()
                || (sections.contains("hosts")
                        && !hosts.isTextual()
                        && !hosts.path(0).isTextual())
                || sections.contains("network")
                || (expected && !sections.equals(Set.of("name")));
    }
}
