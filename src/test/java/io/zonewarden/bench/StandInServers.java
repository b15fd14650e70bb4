package io.zonewarden.bench;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.LoopbackCertificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The API servers of a stored fleet's workload clusters, on one port. They have only Nodes. */
final class StandInServers implements AutoCloseable {

    private record Server(Map<String, ObjectNode> nodes, Duration delay) {}

    /** By the Cluster's name, which is also its token. */
    private final Map<String, Server> servers = new ConcurrentHashMap<>();

    private final Map<String, Instant> cordoned = new ConcurrentHashMap<>();
    private final Vertx vertx = Vertx.vertx();
    private final Bench bench;
    private final int port;

    StandInServers(Bench bench) {
        this.bench = bench;
        LoopbackCertificate certificate = bench.plane.certificate();
        port = vertx.createHttpServer(new HttpServerOptions()
                        .setSsl(true)
                        .setKeyCertOptions(new PemKeyCertOptions()
                                .setCertValue(Buffer.buffer(certificate.certificate()))
                                .setKeyValue(Buffer.buffer(certificate.key()))))
                .requestHandler(request -> request.body().onSuccess(body -> answer(request, body)))
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
    }

    /** @param delay before each answer */
    void add(Key cluster, List<ObjectNode> workers, Duration delay) {
        String kubeconfig =
                """
                {current-context: it, contexts: [{name: it, context: {cluster: it, user: it}}], users: [{name: it, user: {token: %s}}],
                 clusters: [{name: it, cluster: {server: 'https://127.0.0.1:%d', certificate-authority-data: %s}}]}
                """.formatted(cluster.name(), port, bench.plane.certificate().base64());
        ObjectNode secret = yaml(
                "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s-kubeconfig}}",
                cluster.namespace(), cluster.name());
        secret.putObject("stringData").put("value", kubeconfig);
        bench.plane.api().create(Resource.SECRETS, secret);
        servers.put(
                cluster.name(),
                new Server(
                        workers.stream()
                                .collect(Collectors.toMap(
                                        worker -> Key.of(worker).name(), StandInServers::nodeOf)),
                        delay));
    }

    /** When each Node was. */
    Collection<Instant> cordoned() {
        return cordoned.values();
    }

    @Override
    public void close() {
        vertx.close();
    }

    private void answer(HttpServerRequest request, Buffer body) {
        Server server = servers.get(request.getHeader("Authorization").replace("Bearer ", ""));
        vertx.setTimer(
                server.delay().toMillis(),
                timer -> request.response()
                        .putHeader("Content-Type", "application/json")
                        .end(answer(request, body, server.nodes()).toString()));
    }

    private JsonNode answer(HttpServerRequest request, Buffer body, Map<String, ObjectNode> nodes) {
        if (!request.method().equals(HttpMethod.PATCH)) {
            return Json.object()
                    .set("items", Json.array().addAll(request.path().endsWith("/nodes") ? nodes.values() : List.of()));
        }
        String name = request.path().replace("/api/v1/nodes/", "");
        ObjectNode node = nodes.get(name);
        MergePatch.apply(node, Json.parse(body.toString()));
        if (node.at("/spec/unschedulable").booleanValue()) {
            cordoned.putIfAbsent(name, Instant.now());
        }
        return node;
    }

    private static ObjectNode nodeOf(JsonNode machine) {
        return yaml("""
                {metadata: {name: %s, resourceVersion: "1", labels: {topology.kubernetes.io/zone: %s}},
                 status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]}}
                """, Key.of(machine).name(), Json.text(machine.at("/spec/failureDomain")));
    }
}
