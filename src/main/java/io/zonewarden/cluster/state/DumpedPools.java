package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachinePool;
import io.zonewarden.cluster.capi.NodeTraits;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Joins a dump's pools to their templates and classes. */
final class DumpedPools {
    private record Name(String kind, Key key) {}

    /** @param topologyName its name in its Cluster's topology, or "" */
    private record Sources(
            MachineDeployment pool,
            String topologyName,
            Optional<Reference> infrastructure,
            Optional<Reference> bootstrap) {}

    private final Map<Name, JsonNode> templates = new HashMap<>();
    private final Map<Key, JsonNode> topologies = new HashMap<>();
    private final Map<Key, List<Sources>> deployments = new HashMap<>();
    private final Map<Key, Map<Key, MachinePool>> machinePools = new HashMap<>();

    static boolean isTemplate(JsonNode object) {
        return Json.text(object, "kind").endsWith("Template");
    }

    void add(JsonNode object) {
        Key key = Key.of(object);
        String kind = Json.text(object, "kind");
        if (isTemplate(object)) {
            templates.put(new Name(kind, key), Json.keeping(object, "spec"));
        } else if (kind.equals("Cluster")) {
            topologies.put(key, object.at("/spec/topology/workers/machineDeployments"));
        } else if (kind.equals("MachinePool")) {
            MachinePool pool = MachinePool.of(object);
            machinePools
                    .computeIfAbsent(pool.cluster(), first -> new TreeMap<>())
                    .put(key, pool);
        } else if (kind.equals("MachineDeployment")) {
            MachineDeployment pool = MachineDeployment.of(object);
            JsonNode template = object.at("/spec/template");
            deployments
                    .computeIfAbsent(pool.cluster(), first -> new ArrayList<>())
                    .add(new Sources(
                            pool,
                            Json.text(object.at("/metadata/labels"), Detachment.TOPOLOGY_POOL),
                            Reference.infrastructureOf(template, key.namespace()),
                            Reference.bootstrapOf(template, key.namespace())));
        }
    }

    /** The group and kind of each template that could tell two pools apart. */
    Set<Reference> templateKinds() {
        return deployments.values().stream()
                .filter(pools -> pools.size() > 1)
                .flatMap(List::stream)
                .flatMap(sources -> Stream.concat(sources.infrastructure().stream(), sources.bootstrap().stream()))
                .map(reference -> new Reference(reference.group(), "", reference.kind(), Key.clusterScoped("")))
                .collect(Collectors.toSet());
    }

    PoolDetails of(Key cluster) {
        Map<String, Set<String>> traits = new HashMap<>();
        for (Sources sources : deployments.getOrDefault(cluster, List.of())) {
            Optional<String> poolClass = topologies
                    .getOrDefault(cluster, Json.array())
                    .valueStream()
                    .filter(entry -> Json.text(entry, "name").equals(sources.topologyName()))
                    .findFirst()
                    .map(entry -> "class " + Json.text(entry, "class")
                            + (template(sources.infrastructure()).isPresent() ? "" : overrides(entry)));
            if (poolClass.isPresent() || template(sources.infrastructure()).isPresent()) {
                Set<String> its = new TreeSet<>(poolClass.stream().toList());
                Stream.of(sources.infrastructure(), sources.bootstrap())
                        .flatMap(reference -> template(reference).stream())
                        .forEach(template -> its.addAll(NodeTraits.ofTemplate(
                                template, sources.pool().key().name())));
                traits.put(sources.pool().pool(), its);
            }
        }
        return new PoolDetails(
                traits, List.copyOf(machinePools.getOrDefault(cluster, Map.of()).values()));
    }

    /** Without the template, a variable is the only sign of another machine type. */
    private static String overrides(JsonNode entry) {
        return entry.at("/variables/overrides")
                .valueStream()
                .filter(variable -> !Json.text(variable, "name").matches("(?i).*(zone|subnet|failureDomain).*"))
                .map(variable -> " " + Json.text(variable, "name") + "=" + variable.path("value"))
                .sorted()
                .collect(Collectors.joining());
    }

    private Optional<JsonNode> template(Optional<Reference> reference) {
        return reference.map(found -> templates.get(new Name(found.kind(), found.key())));
    }
}
