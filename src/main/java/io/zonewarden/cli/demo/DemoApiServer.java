package io.zonewarden.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.zjsonpatch.JsonPatch;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.PemTrustOptions;
import io.zonewarden.platform.certs.DemoCertificate;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import jakarta.inject.Singleton;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.ConfigProvider;

/** Plays the API server's two parts in the demo: it calls the webhooks over HTTPS, and it fills the caches. */
@Singleton
class DemoApiServer {
    /** @param denial "" when the object was admitted */
    record Answer(JsonNode object, String denial) {}

    private final Manager manager;
    private final HttpClient client;
    private int stored;

    DemoApiServer(Manager manager, DemoCertificate certificate, Vertx vertx) {
        this.manager = manager;
        client = vertx.createHttpClient(new HttpClientOptions()
                .setSsl(true)
                .setMaxPoolSize(30)
                .setDefaultHost("127.0.0.1")
                .setDefaultPort(ConfigProvider.getConfig().getValue("quarkus.http.ssl-port", Integer.class))
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(certificate.authorityPem()))));
    }

    void store(JsonNode object) {
        ObjectNode copy = object.deepCopy();
        ObjectNode metadata = copy.withObjectProperty("metadata");
        if (metadata.has("generateName")) {
            metadata.put("name", Json.text(metadata, "generateName") + ++stored);
            // Only Machines have a generateName here, and each gets its Node at once.
            copy.withObject("/status/nodeRef").put("name", Json.text(metadata, "name"));
        }
        metadata.put("creationTimestamp", Instant.now().toString());
        manager.fill(copy);
    }

    /** @param phase "mutate" or "validate" */
    CompletableFuture<Answer> review(String phase, JsonNode object) {
        String resource = Json.text(object, "kind").toLowerCase(Locale.ROOT) + "s";
        String group = Resource.groupOf(Json.text(object, "apiVersion"));
        ObjectNode review =
                Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
        ObjectNode request = review.putObject("request")
                .put("uid", UUID.randomUUID().toString())
                .put("operation", "CREATE")
                .put("namespace", Key.of(object).namespace())
                .put("name", Key.of(object).name())
                .set("object", object);
        request.putObject("kind").put("group", group).put("kind", Json.text(object, "kind"));
        request.putObject("resource").put("group", group).put("resource", resource);
        return client.request(HttpMethod.POST, "/" + phase + "/" + resource + "?timeout=10s")
                .compose(call -> call.send(review.toString()).compose(HttpClientResponse::body))
                .map(body -> answer(object, Json.parse(body.toString()).path("response")))
                .toCompletionStage()
                .toCompletableFuture();
    }

    private static Answer answer(JsonNode object, JsonNode response) {
        String patch = new String(Base64.getDecoder().decode(Json.text(response, "patch")), StandardCharsets.UTF_8);
        return new Answer(
                patch.isEmpty() ? object : JsonPatch.apply(Json.parse(patch), object),
                Json.text(response.path("status"), "message"));
    }
}
