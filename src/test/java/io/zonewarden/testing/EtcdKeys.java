package io.zonewarden.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Puts an API server's objects back as they were. Going through etcd, it waits for no finalizer and no webhook. */
final class EtcdKeys {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The API server's record of itself, which it goes on writing. */
    private static final Pattern OWN = Pattern.compile(
            "/registry/(leases/kube-system|ranges|flowschemas|prioritylevelconfigurations|servicecidrs|configmaps/kube-system)/.*");

    private final String url;
    private Map<String, String> remembered = Map.of();

    EtcdKeys(String url) {
        this.url = url;
    }

    void rememberOnce() {
        if (remembered.isEmpty()) {
            remembered = read();
        }
    }

    void restore() {
        Map<String, String> now = read();
        // CRDs go last, so that the API server sees their objects go.
        now.keySet().stream()
                .filter(key -> !remembered.containsKey(key))
                .sorted(Comparator.comparing(key -> key.contains("/customresourcedefinitions/")))
                .forEach(key -> call("deleterange", keyed(key)));
        remembered.forEach((key, value) -> {
            if (!value.equals(now.get(key))) {
                call("put", keyed(key).put("value", value));
            }
        });
    }

    private Map<String, String> read() {
        Map<String, String> values = new HashMap<>();
        call("range", keyed("/registry/").put("range_end", "/registry0".getBytes(StandardCharsets.UTF_8)))
                .path("kvs")
                .forEach(entry -> values.put(
                        new String(Base64.getDecoder().decode(Json.text(entry, "key")), StandardCharsets.UTF_8),
                        Json.text(entry, "value")));
        values.keySet().removeIf(OWN.asMatchPredicate());
        return values;
    }

    private static ObjectNode keyed(String key) {
        return Json.object().put("key", key.getBytes(StandardCharsets.UTF_8));
    }

    private JsonNode call(String method, JsonNode body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/v3/kv/" + method))
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                .build();
        HttpResponse<String> response =
                HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response::body).isEqualTo(200);
        return Json.parse(response.body());
    }
}
