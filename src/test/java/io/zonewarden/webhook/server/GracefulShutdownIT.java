package io.zonewarden.webhook.server;

import static io.zonewarden.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Balancer;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpClient.Version;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What callers see between SIGTERM and the exit. */
class GracefulShutdownIT {
    private static final String PATH = "/mutate/machines?timeout=30s";

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Machines machines;
    private static String review;
    private static ReviewClient client;

    @BeforeAll
    static void start() throws Exception {
        plane = ControlPlane.shared();
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        machines = new Machines(plane.api(), Capi.LATEST);
        review = Reviews.create(Capi.LATEST.machine(machines.cluster("c", "a", "b", "c"), "m"))
                .dryRun()
                .json()
                .toString();
        client = ReviewClient.trusting(plane.certificate(), Version.HTTP_1_1);
    }

    @Test
    void callersAreAskedToReconnectAndARequestThatCrossesTheNoticeIsAnswered() throws Exception {
        try (Service service = drainingFor(600);
                HeedlessHttp2Caller caller = new HeedlessHttp2Caller(client.tls(), service.webhookPort())) {
            assertThat(caller.post(PATH, review)).contains("JSONPatch");
            assertThat(caller.toldToGoAway()).isFalse();

            terminate(service);

            assertThat(caller.post(PATH, review)).contains("JSONPatch");
            assertThat(caller.toldToGoAway()).isTrue();
            assertThat(caller.post(PATH, review)).contains("JSONPatch");
            HttpResponse<String> overHttp1 = client.post(service.url() + PATH, review);
            assertThat(overHttp1.body()).contains("JSONPatch");
            assertThat(overHttp1.headers().allValues("Connection")).containsExactly("close");
            assertThat(service.probe("/healthz")).isEqualTo(200);
        }
    }

    @Test
    void aRequestInFlightWhenTheDrainEndsIsAnswered() throws Exception {
        Service service = drainingFor(0);
        try (Socket socket = client.tls().getSocketFactory().createSocket("127.0.0.1", service.webhookPort())) {
            socket.setSoTimeout(30_000);
            BufferedReader answer = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            socket.getOutputStream()
                    .write(("POST " + PATH + " HTTP/1.1\r\nHost: 127.0.0.1\r\nExpect: 100-continue\r\nContent-Length: "
                                    + review.length() + "\r\n\r\n")
                            .getBytes(UTF_8));
            assertThat(answer.readLine()).isEqualTo("HTTP/1.1 100 Continue");

            terminate(service);
            eventually(() -> assertThat(service.log()).contains("waiting for requests in flight: 1"));
            socket.getOutputStream().write(review.getBytes(UTF_8));

            assertThat(answer.lines().filter(line -> line.startsWith("HTTP/")).findFirst())
                    .contains("HTTP/1.1 200 OK");
        }
        assertThat(service.process().awaitExit()).isIn(0, 143);
        assertThat(service.log()).doesNotContain("still in flight");
    }

    @Test
    void aRollingRestartLosesNoRequest() throws Exception {
        Service successor = installation.launch(Map.of());
        Service old = drainingFor(8);
        successor.awaitReady();
        Balancer balancer = plane.own(new Balancer(old.webhookPort()));
        installation.register(balancer.url(), plane.certificate().certificate());
        Key rolling = machines.cluster("rolling", "a", "b", "c");
        AtomicBoolean going = new AtomicBoolean(true);
        AtomicInteger answered = new AtomicInteger();
        // Half call over HTTP/1.1, and half through the API server, which uses HTTP/2.
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> Machines.inParallel(4, 4, caller -> {
            for (int sent = 0; going.get() && sent < 20_000; sent++) {
                if (caller % 2 == 0) {
                    assertThat(client.post(balancer.url() + PATH, review).statusCode())
                            .isEqualTo(200);
                } else {
                    machines.create(Capi.LATEST.machine(rolling, "rolling-"));
                }
                answered.incrementAndGet();
            }
        }));
        Runnable awaitMoreAnswers = () -> {
            int before = answered.get();
            eventually(() ->
                    assertThat(load.isDone() || answered.get() > before + 30).isTrue());
        };
        awaitMoreAnswers.run();

        terminate(old);
        // Endpoints lag behind readiness, so callers come back to the replica that has just sent them away.
        awaitMoreAnswers.run();
        balancer.sendTo(successor.webhookPort());
        assertThat(old.process().awaitExit()).isIn(0, 143);
        awaitMoreAnswers.run();
        going.set(false);

        load.get();
        assertThat(plane.failedWebhookCalls()).isEmpty();
        assertThat(old.log()).doesNotContain("ERROR");
    }

    private static Service drainingFor(int seconds) {
        return installation
                .launch(Map.of("ZONEWARDEN_DRAIN_SECONDS", String.valueOf(seconds)))
                .awaitReady();
    }

    private static void terminate(Service service) {
        service.process().terminate();
        eventually(() -> assertThat(service.probe("/readyz")).isEqualTo(503));
    }
}
