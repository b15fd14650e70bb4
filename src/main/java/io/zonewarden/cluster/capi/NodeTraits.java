package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What decides which pods can run on a pool's Nodes, as far as one object tells. Each trait is a short text, in no order. */
public final class NodeTraits {
    private static final int MAX = 32;

    /** Cluster API copies these labels from a Machine to its Node. */
    private static final Pattern ON_NODES = Pattern.compile(
            "([^/]*\\.)?(node-role\\.kubernetes\\.io|node-restriction\\.kubernetes\\.io|node\\.cluster\\.x-k8s\\.io)/.*");

    /** What providers call the size of a machine, and its accelerators. */
    private static final List<String> SIZE = List.of(
            "instanceType",
            "vmSize",
            "flavor",
            "type",
            "shape",
            "size",
            "plan",
            "machineType",
            "offering",
            "numCPUs",
            "numCores",
            "vcpuSockets",
            "memoryMiB",
            "memorySize",
            "guestAccelerators",
            "pciDevices",
            "gpus");

    private NodeTraits() {}

    /** Of a MachineDeployment or a MachinePool. */
    public static Set<String> ofPool(JsonNode pool) {
        Set<String> traits = new TreeSet<>();
        Json.stringMap(pool.at("/spec/template/metadata/labels")).forEach((key, value) -> {
            if (ON_NODES.matcher(key).matches()) {
                addLabel(key + "=" + value, Key.of(pool).name(), traits);
            }
        });
        addTaints(pool.at("/spec/template/spec/taints"), traits);
        Json.stringMap(pool.at("/metadata/annotations")).forEach((key, value) -> {
            if (key.startsWith("capacity.cluster-autoscaler.kubernetes.io/")) {
                Stream.of(value.split(","))
                        .forEach(part -> addLabel(
                                key.substring(key.indexOf('/') + 1) + " " + part,
                                Key.of(pool).name(),
                                traits));
            }
        });
        return Set.copyOf(traits.stream()
                .limit(MAX)
                .map(trait -> Text.truncate(trait, 128))
                .toList());
    }

    /** Of an infrastructure or bootstrap template. */
    public static Set<String> ofTemplate(JsonNode template, String pool) {
        JsonNode spec = template.at("/spec/template/spec");
        Set<String> traits = new TreeSet<>();
        SIZE.stream()
                .filter(spec::hasNonNull)
                .forEach(field -> traits.add(
                        spec.get(field).isTextual() ? spec.get(field).asText() : field + " " + spec.get(field)));
        JsonNode registration = spec.at("/joinConfiguration/nodeRegistration");
        addTaints(registration.path("taints"), traits);
        JsonNode arguments = registration.path("kubeletExtraArgs");
        for (String name : List.of("node-labels", "register-with-taints")) {
            String value = arguments
                    .valueStream()
                    .filter(argument -> Json.text(argument, "name").equals(name))
                    .map(argument -> Json.text(argument, "value"))
                    .findFirst()
                    .orElse(Json.text(arguments, name));
            Stream.of(value.split(",")).forEach(label -> addLabel(label, pool, traits));
        }
        Stream.of("nodeLabels", "nodeTaints")
                .flatMap(field -> Json.strings(spec.path("agentConfig").path(field)).stream())
                .forEach(label -> addLabel(label, pool, traits));
        return traits;
    }

    /** One that only names the zone, or the pool itself, is what tells pools apart that stand in for each other. */
    private static void addLabel(String label, String pool, Set<String> traits) {
        if (!label.isBlank() && !label.split("=", 2)[0].contains("zone") && !label.endsWith("=" + pool)) {
            traits.add(label.strip());
        }
    }

    private static void addTaints(JsonNode taints, Set<String> traits) {
        taints.forEach(taint -> traits.add(
                Json.text(taint, "key") + "=" + Json.text(taint, "value") + ":" + Json.text(taint, "effect")));
    }
}
