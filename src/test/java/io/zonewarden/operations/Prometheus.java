package io.zonewarden.operations;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A real Prometheus on loopback, which scrapes one target and evaluates our alerts every second. */
final class Prometheus implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final String address = "127.0.0.1:" + Subprocess.freePort();
    private final Instant started = Instant.now();
    private final Subprocess process;

    Prometheus(Path directory, URI target) throws IOException {
        Monitoring.writeRules(directory);
        Path configuration =
                Files.writeString(directory.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [rules.yaml]
                scrape_configs:
                  - {job_name: playground, honor_labels: true, static_configs: [{targets: ["%s"]}]}
                """.formatted(target.getAuthority()));
        process = new Subprocess(
                List.of(
                        Prerequisites.program("prometheus"),
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + address),
                Map.of(),
                directory.resolve("prometheus.log"));
    }

    /** The labels of each series for which the query has had a number since the start. */
    List<JsonNode> series(String query) throws InterruptedException {
        process.requireAlive();
        String body;
        try {
            body = get(URI.create("http://%s/api/v1/query_range?step=1&start=%d&end=%d&query=%s"
                    .formatted(
                            address,
                            started.getEpochSecond(),
                            Instant.now().getEpochSecond(),
                            URLEncoder.encode(query, StandardCharsets.UTF_8))));
        } catch (IOException e) {
            throw new AssertionError(query + ": " + e + "\n" + process.log(), e);
        }
        return Json.parse(body)
                .at("/data/result")
                .valueStream()
                .filter(series -> series.path("values")
                        .valueStream()
                        .anyMatch(sample -> !Json.text(sample.path(1)).equals("NaN")))
                .map(series -> series.path("metric"))
                .toList();
    }

    static String get(URI uri) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(uri)
                .header("Accept", "text/plain, application/json")
                .timeout(Duration.ofSeconds(20))
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(response.statusCode() + " " + response.body());
        }
        return response.body();
    }

    @Override
    public void close() {
        process.close();
    }
}
