package io.zonewarden.packaging;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Installation.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@DisabledIfSystemProperty(named = "archive.skip", matches = "true", disabledReason = "this build makes no archive")
class ArchiveIT {
    private static final String VERSION = System.getProperty("zonewarden.version");

    private static Path home;

    @BeforeAll
    static void unpack(@TempDir Path outside) throws IOException {
        Path parent = Files.createDirectory(outside.resolve("with a space"));
        String archive = "target/zonewarden-" + VERSION + ".tar.gz";
        Subprocess.run(List.of(Prerequisites.program("tar"), "-xzf", archive, "-C", parent.toString()), Map.of(), "")
                .orThrow();
        home = parent.resolve("zonewarden-" + VERSION);
    }

    @Test
    void runsTheDemo() {
        assertThat(run("", "./zonewarden", "demo").orThrow()).contains("Machine");
    }

    @Test
    void checksAsAKubectlPlugin() {
        String pod = """
                apiVersion: v1
                kind: Pod
                metadata: {name: web}
                spec: {hostNetwork: true, containers: [{name: web, image: web}]}
                """;
        String path = "PATH=" + home + ":" + System.getenv("PATH");

        Subprocess.Result result = run(pod, path, Prerequisites.program("kubectl"), "zonewarden", "check", "-");

        assertThat(result.out()).as(result.err()).contains("hostNetwork");
        assertThat(result.exitCode()).isEqualTo(1);
    }

    @Test
    void servesUntilItIsReady() throws Exception {
        try (ControlPlane plane = ControlPlane.shared()) {
            int port = Subprocess.freePort();
            Map<String, String> variables = Map.of(
                    "KUBECONFIG",
                    new Installation(plane).kubeconfigVia(plane.url()).toString(),
                    "ZONEWARDEN_CERT_DIR",
                    plane.directory().toString(),
                    "JAVA_OPTS",
                    "-XX:TieredStopAtLevel=1",
                    "ZONEWARDEN_WARM_UP_SECONDS",
                    "0",
                    "ZONEWARDEN_BIND_ADDRESS",
                    "127.0.0.1",
                    "ZONEWARDEN_WEBHOOK_PORT",
                    String.valueOf(Subprocess.freePort()),
                    "ZONEWARDEN_METRICS_PORT",
                    String.valueOf(port));
            Subprocess service = plane.own(new Subprocess(
                    atHome("./zonewarden", "serve"),
                    variables,
                    plane.directory().resolve("archive.log")));
            HttpClient http = HttpClient.newHttpClient();
            HttpRequest ready = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/readyz"))
                    .build();

            eventually(() -> {
                service.requireAlive();
                int status = http.sendAsync(ready, HttpResponse.BodyHandlers.discarding())
                        .handle((response, unanswered) -> unanswered == null ? response.statusCode() : 0)
                        .join();
                assertThat(status).as(service.log()).isEqualTo(200);
            });
        }
    }

    @Test
    void holdsTheInstallAtItsOwnVersion() {
        Map<String, JsonNode> objects = Helm.render(home.resolve(Helm.CHART).toString(), NAMESPACE, "");

        assertThat(objects).isEqualTo(Helm.render(Helm.CHART, NAMESPACE, ""));
        assertThat(objects.get("Deployment/zonewarden").findValuesAsText("image"))
                .containsExactly("zonewarden:" + VERSION);
        assertThat(home.resolve("LICENSE")).content().contains("Apache License");
        assertThat(home.resolve("README.md")).content().contains("./zonewarden demo");
        assertThat(home.resolve("docs/install.md")).exists();
        assertThat(home.resolve("certs").toFile().list()).containsExactly("generate.sh");
        assertThat(home.resolve("certs/generate.sh")).isExecutable();
    }

    @Test
    void theSbomNamesEveryLibrary() throws IOException {
        List<String> named = new ArrayList<>();
        for (JsonNode component :
                Json.MAPPER.readTree(home.resolve("sbom.cdx.json").toFile()).path("components")) {
            named.add("%s.%s-%s"
                    .formatted(
                            Json.text(component, "group"),
                            Json.text(component, "name"),
                            Json.text(component, "version")));
        }

        try (Stream<Path> files = Files.walk(home.resolve("lib/lib"))) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(jar -> jar.getFileName().toString()))
                    .isNotEmpty()
                    .allMatch(jar -> named.stream().anyMatch(jar::startsWith), "is in the SBOM");
        }
    }

    private static Subprocess.Result run(String input, String... command) {
        return Subprocess.run(atHome(command), Map.of(), input);
    }

    /** The command, which may start with NAME=value, in the unpacked folder. */
    private static List<String> atHome(String... command) {
        Stream<String> shell = Stream.of("sh", "-c", "cd \"$0\" && exec env \"$@\"", home.toString());
        return Stream.concat(shell, Stream.of(command)).toList();
    }
}
