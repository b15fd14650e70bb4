package io.zonewarden.webhook.server;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LargePods;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.RawCaller;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.net.http.HttpClient.Version;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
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
        plane = ControlPlane.shared();
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        cluster = new Machines(plane.api(), Capi.LATEST).cluster("c", "a", "b", "c");
        service = installation
                .launch(Map.of(
                        "ZONEWARDEN_LOG_FORMAT",
                        "json",
                        "ZONEWARDEN_WARM_UP_SECONDS",
                        "1",
                        "ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE",
                        "restricted"))
                .awaitReady();
        client = ReviewClient.trusting(plane.certificate(), Version.HTTP_1_1);
    }

    @AfterEach
    void everyAllowanceComesBack() {
        awaitNothingInFlight();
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
        for (String other : List.of("/mutate/other", "/", "/mutate/machines/more")) {
            HttpResponse<String> unknown = caller.post(service.url() + other, "{}");
            assertThat(unknown.statusCode()).isEqualTo(404);
            assertThat(unknown.body()).contains("use one of", "/mutate/machines");
        }
    }

    @Test
    void takesSevenMebibytesAndNoMore() throws IOException {
        String review = dryRun().toString();
        assertThat(client.post(service.url() + PATH, review + " ".repeat(7 * MIB - review.length()))
                        .statusCode())
                .isEqualTo(200);
        try (RawCaller announced = caller().announce(PATH, 7 * MIB + 1);
                RawCaller chunked = caller()) {
            assertThat(announced.statusLine()).contains("413");
            awaitNothingInFlight();
            assertThat(chunked.chunk(PATH, 7 * MIB + 1).statusLine()).contains("413");
            awaitNothingInFlight();
        }
        assertThat(client.post(service.url() + PATH, review + " ".repeat(3 * MIB))
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void aBodyThatStallsOrDripsIsDroppedWhenItsCallerWouldHaveGivenUp() throws IOException {
        String path = "/mutate/machines?timeout=1s";
        try (RawCaller stalled = caller().announce(path, 7 * MIB).write(new byte[1]);
                RawCaller dripping = caller().announce(path, 60_000)) {
            assertThatThrownBy(() -> {
                        for (int sent = 0; sent < 600; sent++) {
                            dripping.write(new byte[1]);
                            Threads.sleep(100);
                        }
                    })
                    .isInstanceOf(IOException.class);
            assertThat(stalled.statusLine()).contains("408");
            awaitNothingInFlight();
        }
    }

    @Test
    void aPodTooLargeToCheckIsDeniedAndNotLeftToTheFailurePolicy() {
        ObjectNode manyContainers = LargePods.withContainers("default", 50_000);
        ObjectNode manyTokens = LargePods.withEmptyObjects("default", "/spec/hostAliases", 600_000);
        ObjectNode manyVolumes = LargePods.withEmptyObjects("default", "/spec/volumes", 20_001);
        for (ObjectNode pod : List.of(manyContainers, manyTokens, manyVolumes)) {
            JsonNode response = response("/validate/pods", pod);
            assertThat(response.path("allowed").asText()).isEqualTo("false");
            assertThat(response.at("/status/message").asText()).contains("too large", "1000 containers");
        }
        assertThat(response("/validate/pods", LargePods.withContainers("kube-system", 50_000))
                        .path("allowed")
                        .asText())
                .isEqualTo("true");
        assertThat(response("/validate/workloads", LargePods.inDeployment(LargePods.withContainers("default", 100_000)))
                        .path("warnings")
                        .toString())
                .contains("too large");
        assertThat(response("/validate/pods", LargePods.withContainers("default", 1_000))
                        .at("/status/message")
                        .asText())
                .startsWith("violates PodSecurity")
                .hasSizeLessThan(25_000);
    }

    @Test
    void whatNoRuleReadsCountsTowardsNoLimit() {
        ObjectNode pod = LargePods.withEmptyObjects("default", "/spec/containers/0/env", 600_000);
        pod.withArray("/metadata/managedFields")
                .addObject()
                .withObject("/fieldsV1" + "/f:a".repeat(300))
                .putObject("f:" + "a".repeat(60_000));

        assertThat(response("/validate/pods", pod).at("/status/message").asText())
                .startsWith("violates PodSecurity");
    }

    @Test
    void shedsWhatItHasNoMemoryForAndThenRecovers() throws IOException {
        List<RawCaller> slowSenders = new ArrayList<>();
        for (int i = 0; i < 80; i++) {
            slowSenders.add(caller().announce("/mutate/machines?timeout=30s", MIB));
        }
        eventually(() ->
                assertThat(service.metric("zonewarden_requests_shed_total")).isPositive());
        HttpResponse<String> shed = client.post(service.url() + PATH, dryRun() + " ".repeat(MIB));
        assertThat(shed.statusCode()).isEqualTo(429);
        assertThat(shed.headers().firstValue("Retry-After")).contains("1");
        assertThat(client.post(service.url() + PATH, dryRun().toString()).statusCode())
                .as("an ordinary review meanwhile")
                .isEqualTo(200);

        for (RawCaller sender : slowSenders) {
            sender.close();
        }
        awaitNothingInFlight();
        assertThat(client.post(service.url() + PATH, dryRun() + " ".repeat(6 * MIB))
                        .statusCode())
                .isEqualTo(200);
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

    private static RawCaller caller() throws IOException {
        return new RawCaller(client.tls(), service.webhookPort());
    }

    private static JsonNode response(String path, JsonNode object) {
        HttpResponse<String> answer = client.post(
                service.url() + path + "?timeout=30s",
                Reviews.create(object).json().toString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return Json.parse(answer.body()).path("response");
    }

    private static void awaitNothingInFlight() {
        eventually(() ->
                assertThat(service.metric("zonewarden_reviews_in_flight_bytes")).isZero());
    }
}
