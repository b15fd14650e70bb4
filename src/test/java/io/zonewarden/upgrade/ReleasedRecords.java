package io.zonewarden.upgrade;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * What the released build wrote, under {@code src/test/resources/released}. Each file is a List of records and the objects that they are about. The tests tagged "upgrade" leave a fresh set in {@code target/it/released}.
 */
public final class ReleasedRecords {
    private static final Map<String, String> CLUSTERS = Map.of(
            "ledger", "reserved",
            "back-offs", "upgrade-backed-off",
            "rebalance-moving", "upgrade-moving",
            "rebalance-stopped", "upgrade-stopped");

    private ReleasedRecords() {}

    /** @param name ledger, back-offs, rebalance-moving, rebalance-stopped, outage or certificate */
    public static List<JsonNode> all(String name) {
        try {
            return items(Files.readString(Path.of("src/test/resources/released", name + ".json")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode first(String name, String kind) {
        return all(name).stream()
                .filter(object -> Json.text(object, "kind").equals(kind))
                .findFirst()
                .orElseThrow();
    }

    static void save(ControlPlane plane) throws IOException {
        List<JsonNode> objects = new ArrayList<>(
                items(plane.kubectl("get", "configmaps,secrets", "-n", Installation.NAMESPACE, "-o=json")));
        objects.addAll(items(
                plane.kubectl("get", "clusters,placementpolicies,machinedeployments,machinesets,machines", "-o=json")));
        for (Map.Entry<String, String> file : CLUSTERS.entrySet()) {
            write(
                    file.getKey(),
                    objects.stream()
                            .filter(object -> isAbout(file.getValue(), object))
                            .toList());
        }
        write(
                "certificate",
                objects.stream()
                        .filter(object -> Json.text(object, "kind").equals("Secret"))
                        .map(ReleasedRecords::withoutKeys)
                        .toList());
    }

    static void saveOutage(ControlPlane plane) throws IOException {
        String kinds = "fleetpolicies,placementpolicies,zonalpools,clusters,machinedeployments,machinesets,machines";
        List<JsonNode> objects =
                new ArrayList<>(items(plane.kubectl("get", "configmaps", "-n", Installation.NAMESPACE, "-o=json")));
        for (JsonNode object : items(plane.kubectl("get", kinds, "-o=json", "--show-managed-fields"))) {
            // Only those of a policy or a pool are ever read, to tell who gave it its owner.
            if (!Json.text(object, "kind").matches("PlacementPolicy|ZonalPool")) {
                object.withObject("/metadata").remove("managedFields");
            }
            objects.add(object);
        }
        write("outage", objects);
    }

    private static boolean isAbout(String cluster, JsonNode object) {
        return Key.of(object).name().equals(cluster)
                || Json.text(object.at("/spec/clusterName")).equals(cluster)
                || Json.text(object.at("/data/clusterName")).equals(cluster)
                || Json.text(object.at("/data/cluster")).equals("default/" + cluster);
    }

    /** Keeps only the first line of each private key, which names its format. */
    private static JsonNode withoutKeys(JsonNode secret) {
        for (String key : List.of("ca.key", "tls.key")) {
            String pem =
                    new String(Base64.getDecoder().decode(Json.text(secret.path("data"), key)), StandardCharsets.UTF_8);
            ((ObjectNode) secret.path("data"))
                    .put(key, pem.lines().findFirst().orElseThrow().getBytes(StandardCharsets.UTF_8));
        }
        return secret;
    }

    private static List<JsonNode> items(String list) {
        return Json.parse(list).path("items").valueStream().toList();
    }

    private static void write(String name, List<JsonNode> objects) throws IOException {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        objects.forEach(items::add);
        Path folder = Files.createDirectories(Path.of("target/it/released"));
        Files.writeString(folder.resolve(name + ".json"), list.toPrettyString() + "\n");
    }
}
