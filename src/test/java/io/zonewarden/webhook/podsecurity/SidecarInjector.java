package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.ControlPlane;
import java.nio.charset.StandardCharsets;

/** Another mutating webhook, called after ours, that adds a bare container to pods labelled inject. */
final class SidecarInjector {
    private static final String PATCH = """
            [{"op": "add", "path": "/spec/containers/-", "value": {"name": "sidecar", "image": "sidecar:1"}}]""";

    private SidecarInjector() {}

    static void install(ControlPlane plane) {
        Vertx vertx = Vertx.vertx();
        plane.<AutoCloseable>own(vertx::close);
        PemKeyCertOptions keys = new PemKeyCertOptions()
                .setCertValue(Buffer.buffer(plane.certificate().certificate()))
                .setKeyValue(Buffer.buffer(plane.certificate().key()));
        int port = vertx.createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(keys))
                .requestHandler(request -> request.bodyHandler(body -> request.response()
                        .putHeader("Content-Type", "application/json")
                        .end(answer(body.toString()))))
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        // Configurations are called in the order of their names.
        ObjectNode registration = yaml("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: zz-injector}
                webhooks:
                  - name: injector.test.example
                    admissionReviewVersions: [v1]
                    clientConfig: {url: "https://127.0.0.1:%d/"}
                    sideEffects: None
                    objectSelector: {matchLabels: {inject: sidecar}}
                    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
                """, port);
        registration
                .withObject("/webhooks/0/clientConfig")
                .put("caBundle", plane.certificate().certificate().getBytes(StandardCharsets.UTF_8));
        plane.apply(registration.toString());
    }

    private static String answer(String body) {
        ObjectNode review = (ObjectNode) Json.parse(body);
        review.putObject("response")
                .put("uid", Json.text(review.remove("request"), "uid"))
                .put("allowed", true)
                .put("patchType", "JSONPatch")
                .put("patch", PATCH.getBytes(StandardCharsets.UTF_8));
        return review.toString();
    }
}
