package io.zonewarden.scheduler;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.certs.DevelopmentCa;
import io.zonewarden.platform.certs.Handshakes;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.RawCaller;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A management cluster with the extender's component, and a Cluster in three domains whose b is cordoned. */
final class ExtenderRig implements AutoCloseable {
    static final Key CLUSTER = new Key("default", "prod");

    final ControlPlane plane;
    final int port = Subprocess.freePort();
    final DevelopmentCa authority;
    final Path clientPair;
    private final Installation installation;
    private final HttpClient client;

    ExtenderRig() throws IOException, GeneralSecurityException {
        this(ControlPlane.shared());
    }

    ExtenderRig(ControlPlane plane) throws IOException, GeneralSecurityException {
        this.plane = plane;
        authority = new DevelopmentCa(plane.directory().resolve("extender"));
        clientPair = authority.client(CLUSTER.name(), CLUSTER.namespace());
        installation = new Installation(plane, "scheduler-extender");
        authority.server();
        client = client(Optional.of(clientPair));
        plane.installClusterApi(ApiVersion.V1BETA2);
        Capi.create(plane.api(), Capi.LATEST.cluster(CLUSTER, "a", "b", "c"));
        setMode("Assign");
    }

    void setMode(String mode) {
        plane.apply("""
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {name: prod, namespace: default}
                spec: {mode: "%s", domains: [{name: b, cordoned: true, weight: 9}]}
                """.formatted(mode));
    }

    Service serve() {
        return serve(Service.command(), plane.url());
    }

    /** @param apiServer its address, or that of a proxy before it */
    Service serve(List<String> program, String apiServer) {
        return installation
                .launch(
                        program,
                        Map.of(
                                "KUBECONFIG",
                                        installation.kubeconfigVia(apiServer).toString(),
                                "ZONEWARDEN_SCHEDULER_PORT", String.valueOf(port),
                                "ZONEWARDEN_SCHEDULER_CERT_DIR",
                                        authority.folder().toString(),
                                "ZONEWARDEN_SCHEDULER_CLIENT_CA_FILE",
                                        authority.authorityFile().toString()))
                .awaitReady();
    }

    RawCaller rawCaller() throws IOException {
        return new RawCaller(client.sslContext(), port);
    }

    HttpClient client(Optional<Path> pair) throws IOException, GeneralSecurityException {
        return HttpClient.newBuilder()
                .sslContext(Handshakes.context(authority.folder(), pair))
                .build();
    }

    HttpResponse<String> call(String verb, byte[] body) throws IOException, InterruptedException {
        return post(client, "/scheduler/" + CLUSTER + "/" + verb, body);
    }

    HttpResponse<String> post(HttpClient as, String path, byte[] body) throws IOException, InterruptedException {
        return as.send(
                HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
                        .timeout(Duration.ofSeconds(60))
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() throws Exception {
        plane.close();
    }
}
