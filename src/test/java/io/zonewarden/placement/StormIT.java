package io.zonewarden.placement;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.LargePods;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.RawCaller;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many Clusters at once, over a connection for each call, while the API server is slow or away. */
@Tag("slow")
class StormIT {
    private static final String LEDGERS =
            "(GET|PUT|POST) /api/v1/namespaces/[^/]*/configmaps(/zonewarden-ledger|\\?field).*";

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Proxy proxy;
    private static Service service;
    private static Machines machines;
    private static ReviewClient client;

    @BeforeAll
    static void start() throws IOException {
        plane = new ControlPlane(Map.of("DISABLE_HTTP2", "1"));
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        proxy = plane.own(new Proxy(plane.certificate(), plane.url()));
        service = installation.serve(
                Map.of("KUBECONFIG", installation.kubeconfigVia(proxy.url()).toString()));

        machines = new Machines(plane.api(), Capi.LATEST);
        client = ReviewClient.trusting(plane.certificate(), HttpClient.Version.HTTP_1_1);
    }

    @AfterEach
    void heal() {
        proxy.heal();
    }

    @Test
    void everyClusterEndsEvenThoughNoLedgerAnswers() {
        List<Key> clusters =
                IntStream.range(0, 20).mapToObj(i -> cluster("burst-" + i)).toList();
        proxy.inject(LEDGERS, new Proxy.Silence());

        Machines.inParallel(
                60,
                60,
                i -> Capi.create(
                        plane.api().within(Duration.ofMinutes(1)),
                        Capi.LATEST.worker(clusters.get(i % 20), "burst-", "md")));

        assertThat(clusters).extracting(machines::spread).containsOnly("1/1/1");
        assertThat(service.metric("zonewarden_ledger_fallbacks_total")).isGreaterThanOrEqualTo(60);
    }

    @Test
    void aControllersMachineThatWePlaceCostsOneCallAndItsReasonExcusesNoOther() {
        Key cluster = cluster("one-call");
        ObjectNode owned = Capi.LATEST.ownedBy("MachineSet", "set", "uid", Capi.LATEST.worker(cluster, "owned-", "md"));
        double before = validations();

        assertThat(machines.create(owned)).isEqualTo("a");
        assertThat(validations()).isEqualTo(before);

        machines.create(Capi.in("typo", PoolObjects.annotate(owned, Marks.REASON, "a: copied")));
        assertThat(validations()).isEqualTo(before + 1);
        ObjectNode loose = Capi.in("typo", Capi.LATEST.worker(cluster, "loose", "md"));
        assertThatThrownBy(() -> machines.create(PoolObjects.annotate(loose, Marks.REASON, "typo: copied")))
                .hasMessageContaining("is not a failure domain");
    }

    @Test
    void anAnswerThatNobodyWaitedForIsCountedAsLost() throws IOException {
        byte[] review = Json.bytes(
                Reviews.create(Capi.LATEST.machine(cluster("lost"), "m")).json());
        double patched = reviews("patched");
        long requests = proxy.count(LEDGERS);
        proxy.inject(LEDGERS, new Proxy.Silence());

        try (RawCaller caller = new RawCaller(client.tls(), service.webhookPort())) {
            caller.post("/mutate/machines?timeout=30s", review);
            eventually(() -> assertThat(proxy.count(LEDGERS)).isGreaterThan(requests));
        }
        proxy.heal();

        eventually(() -> assertThat(reviews("lost")).isEqualTo(1));
        assertThat(reviews("patched")).isEqualTo(patched);
    }

    @Test
    void aNewReplicaFillsTheDomainWhoseMachinesWereDeleted() {
        Key cluster = cluster("capped");
        machines.burst(cluster, 30, 6);
        machines.of(cluster).stream()
                .filter(machine -> machine.domain().equals("a"))
                .forEach(machines::delete);
        Capi.create(plane.api(), yaml("""
                apiVersion: zonewarden.io/v1alpha1
                kind: PlacementPolicy
                metadata: {namespace: default, name: capped}
                spec: {domains: [{name: a, maxMachines: 10}, {name: b, maxMachines: 10}, {name: c, maxMachines: 10}]}
                """));

        try (Service fresh = installation.launch(Map.of()).awaitReady()) {
            String review = Reviews.create(Capi.LATEST.worker(cluster, "next", "md"))
                    .dryRun()
                    .json()
                    .toString();
            eventually(() -> assertThat(Json.parse(client.post(fresh.url() + "/mutate/machines", review)
                                    .body())
                            .at("/response/auditAnnotations/placement")
                            .asText())
                    .startsWith("a: "));
        }
        assertThat(new ConfigMapLedgers(plane.api(), Installation.NAMESPACE)
                        .read(cluster, Duration.ofSeconds(30))
                        .reservations())
                .hasSize(20);
    }

    @Test
    void aHundredFailuresOrDenialsTakeAFewLogLines() {
        plane.api()
                .create(
                        Resource.NAMESPACES,
                        yaml(
                                "{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}"));
        proxy.inject("GET /api/v1/namespaces/unknown", new Proxy.Answer(503, "{}"));
        long start = System.nanoTime();
        String before = service.log();

        for (int i = 0; i < 100; i++) {
            assertThat(validate(LargePods.withContainers("unknown", 1))).contains("cannot read the pod security level");
            assertThat(validate(LargePods.withContainers("strict", 1))).contains("violates PodSecurity");
        }

        long periods = 1 + Duration.ofNanos(System.nanoTime() - start).toSeconds() / 10;
        List<String> lines = service.log().substring(before.length()).lines().toList();
        assertThat(lines).filteredOn(line -> line.contains("outcome=error")).hasSizeBetween(1, (int) periods * 3);
        assertThat(lines).filteredOn(line -> line.contains("outcome=denied")).hasSizeBetween(1, (int) periods * 10);
        assertThat(lines).noneMatch(line -> line.startsWith("\tat "));
    }

    private static String validate(ObjectNode pod) {
        return client.post(
                        service.url() + "/validate/pods",
                        Reviews.create(pod).json().toString())
                .body();
    }

    private static double reviews(String outcome) {
        return service.metric("zonewarden_reviews_total", "webhook=/mutate/machines", "outcome=" + outcome);
    }

    private static double validations() {
        return service.metric("zonewarden_reviews_total", "webhook=/validate/machines");
    }

    private static Key cluster(String name) {
        return machines.cluster(name, "a", "b", "c");
    }
}
