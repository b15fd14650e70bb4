package io.zonewarden.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Stores objects behind the API server's back, which is many times faster. Its watches show them all the same. */
public record Etcd(String url, HttpClient client) {
    public Etcd(String url) {
        this(url, HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    }

    public void put(List<? extends JsonNode> machines) {
        put("/registry/cluster.x-k8s.io/machines", machines);
    }

    /** @param objects at most 128, each shaped as the API server has stored one */
    public void put(String folder, List<? extends JsonNode> objects) {
        ObjectNode transaction = Json.object();
        for (JsonNode object : objects) {
            transaction
                    .withArrayProperty("success")
                    .addObject()
                    .putObject("requestPut")
                    .put("key", (folder + "/" + Key.of(object)).getBytes(StandardCharsets.UTF_8))
                    .put("value", Json.bytes(object));
        }
        transact(transaction);
    }

    /** It rises by one with each write, and becomes the resourceVersion of what was written. */
    public long revision() {
        return transact(Json.object()).at("/header/revision").asLong();
    }

    private JsonNode transact(ObjectNode transaction) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/v3/kv/txn"))
                .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(transaction)))
                .build();
        String answer = client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
        assertThat(answer).contains("\"succeeded\":true");
        return Json.parse(answer);
    }
}
