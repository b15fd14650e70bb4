package io.zonewarden.admission;

import static io.zonewarden.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.placement.Machines;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpClient.Version;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The packaged service's HTTP behaviour: protocols, limits and overload. */
class TransportIT {
    private static final String PATH = "/mutate/machines?timeout=10s";
    private static final int MIB = 1 << 20;

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Service service;
    private static Key cluster;
    private static ReviewClient client;

    @BeforeAll
    static void start() throws Exception {
        plane = new ControlPlane();
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        cluster = new Machines(plane.api(), Capi.LATEST).cluster("c", "a", "b", "c");
        service = installation.launch(Map.of("ZONEWARDEN_LOG_FORMAT", "json")).awaitReady();
        client = ReviewClient.trusting(plane.certificate(), Version.HTTP_1_1);
    }

    @ParameterizedTest
    @EnumSource(Version.class)
    void answersOverBothProtocolsAndLogsOneLine(Version version) {
        ObjectNode review = dryRun();
        ReviewClient caller = ReviewClient.trusting(plane.certificate(), version);
        HttpResponse<String> response = caller.post(service.url() + PATH, review.toString());

        assertThat(response.version()).isEqualTo(version);
        assertThat(Json.parse(response.body()).at("/response/patchType").asText())
                .isEqualTo("JSONPatch");
        assertThat(service.log()
                        .lines()
                        .filter(line -> line.contains(review.at("/request/uid").asText())))
                .singleElement()
                .satisfies(line -> assertThat(Json.text(Json.parse(line), "message"))
                        .contains("outcome=patched", "first by name"));
        assertThat(caller.post(service.url() + PATH, "").statusCode()).isEqualTo(400);
        assertThat(caller.post(service.url() + "/mutate/other", "{}").statusCode())
                .isEqualTo(404);
    }

    @Test
    void takesSevenMebibytesAndNoMore() throws IOException {
        String review = dryRun().toString();
        assertThat(client.post(service.url() + PATH, review + " ".repeat(7 * MIB - review.length()))
                        .statusCode())
                .isEqualTo(200);
        try (Socket tooLarge = announce(7 * MIB + 1)) {
            assertThat(statusLine(tooLarge)).contains("413");
        }
    }

    @Test
    void shedsWhatItHasNoMemoryForAndThenRecovers() throws IOException {
        List<Socket> slowSenders = new ArrayList<>();
        for (int i = 0; i < 80; i++) {
            slowSenders.add(announce(MIB));
        }
        eventually(() ->
                assertThat(service.metric("zonewarden_requests_shed_total")).isPositive());
        HttpResponse<String> shed = client.post(service.url() + PATH, dryRun() + " ".repeat(MIB));
        assertThat(shed.statusCode()).isEqualTo(429);
        assertThat(shed.headers().firstValue("Retry-After")).contains("1");
        assertThat(client.post(service.url() + PATH, dryRun().toString()).statusCode())
                .as("an ordinary review meanwhile")
                .isEqualTo(200);

        for (Socket socket : slowSenders) {
            socket.close();
        }
        eventually(() -> assertThat(client.post(service.url() + PATH, dryRun() + " ".repeat(6 * MIB))
                        .statusCode())
                .isEqualTo(200));
    }

    @Test
    void aBadVariableIsNamedWithItsRemedy() {
        for (String variable :
                List.of("ZONEWARDEN_PLACEMENT_MODE", "ZONEWARDEN_METRICS_PORT", "ZONEWARDEN_DRAIN_SECONDS")) {
            Service broken = installation.launch(Map.of(variable, "sometimes"));

            assertThat(broken.process().awaitExit()).isEqualTo(2);
            assertThat(broken.log())
                    .contains("zonewarden: " + variable + "=\"sometimes\" is not valid: use ")
                    .doesNotContain("\tat ");
        }
    }

    private static ObjectNode dryRun() {
        return Reviews.create(Capi.LATEST.machine(cluster, "m")).dryRun().json();
    }

    /** Sends a request's headers, and none of its body. */
    private static Socket announce(int length) throws IOException {
        Socket socket = client.tls().getSocketFactory().createSocket("127.0.0.1", service.webhookPort());
        socket.setSoTimeout(30_000);
        socket.getOutputStream()
                .write(("POST " + PATH + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: " + length + "\r\n\r\n")
                        .getBytes(UTF_8));
        return socket;
    }

    private static String statusLine(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
}
