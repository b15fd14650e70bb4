package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Yaml;
import java.net.http.HttpClient;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A service lives through each of these faults, and is not restarted. LedgerIT has the silent watch. */
@Tag("slow")
class FaultsIT {
    private static final String MACHINE_WATCH = "GET .*/machines\\?.*watch=true.*";
    private static final String MACHINE_LIST = "GET .*/v1beta2/machines\\?.*limit=.*";
    private static final String STALE = "zonewarden_cache_stale";

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Proxy proxy;
    private static Service service;
    private static Machines machines;

    @BeforeAll
    static void start() throws Exception {
        plane = new ControlPlane();
        // Small CRDs, since the real ones refuse malformed objects.
        plane.store(SmallCrds.clusterApi(ApiVersion.V1BETA2));
        installation = new Installation(plane);
        proxy = plane.own(new Proxy(plane.certificate(), plane.url()));
        machines = new Machines(plane.api(), Capi.LATEST);
        service = serve();
    }

    @BeforeEach
    void heal() {
        proxy.heal();
        eventually(() -> {
            assertThat(service.metric(STALE)).isZero();
            assertThat(service.metric("zonewarden_leader")).isEqualTo(1);
        });
    }

    @Test
    void aWatchIsToldThatStorageIsInitializing() {
        proxy.inject(MACHINE_WATCH, new Proxy.Answer(429, "{\"message\":\"storage is (re)initializing\"}"));
        eventually(() -> assertThat(service.metric(STALE)).isEqualTo(1));
        Key cluster = machines.cluster("throttled", "a", "b", "c");

        assertThat(plane.tryApply(
                                machines.capi().machine(cluster, "throttled-0").toString())
                        .err())
                .contains("Warning: zonewarden's view of the cluster is stale");
        assertThat(service.log()).contains("is stale", "storage is (re)initializing");
        assertThat(service.probe("/readyz")).isEqualTo(200);
        proxy.heal();
        assertPlacesAndSees("unthrottled");
    }

    @Test
    void aWatchIsToldThatItIsTooOld() {
        assertPlacesAndSees("moved");
        proxy.inject(MACHINE_WATCH, new Proxy.Answer(200, """
                {"type":"ERROR","object":{"kind":"Status","code":410,"message":"too old resource version"}}"""));
        machines.of(new Key("default", "moved")).forEach(machines::delete);

        // Every watch fails, so only a new list can have shown the deletions.
        eventually(() -> assertThat(service.metric("zonewarden_machines", "cluster=moved"))
                .isZero());
        proxy.heal();
        assertPlacesAndSees("relisted");
    }

    @Test
    void anObjectIsMalformed() {
        ObjectNode cluster = machines.capi().cluster(new Key("default", "malformed"));
        cluster.putObject("status").put("failureDomains", 42);
        Capi.create(plane.api(), cluster);
        ObjectNode odd = machines.capi().machine(Key.of(cluster), "odd");
        odd.set("status", yaml("{nodeRef: [], phase: {}}"));
        odd.withObject("/spec").put("version", 1).set("deep", Json.parse("[".repeat(900) + "]".repeat(900)));
        plane.apply(odd.toString());

        eventually(() ->
                assertThat(service.metric("zonewarden_malformed_objects_total")).isPositive());
        assertThat(service.log()).contains("ignoring malformed clusters.cluster.x-k8s.io default/malformed");
        assertPlacesAndSees("wellformed");
    }

    @Test
    void theApiServerRestarts() {
        plane.stopApiServer();
        eventually(() -> assertThat(service.metric(STALE)).isPositive());
        assertThat(service.probe("/healthz")).isEqualTo(200);
        long lists = proxy.count(MACHINE_LIST);
        plane.startApiServer();

        // It may have come back on a restored etcd, which no watch would show.
        eventually(() -> assertThat(proxy.count(MACHINE_LIST)).isGreaterThan(lists));
        assertPlacesAndSees("restarted");
        eventually(() -> assertThat(service.metric("zonewarden_leader")).isEqualTo(1));
    }

    @Test
    void aSteadyStateWritesNothing() {
        String writes = "(POST|PUT|PATCH|DELETE) (?!.*/leases).*";
        eventually(() -> {
            long before = proxy.count(writes);
            String resyncs = "zonewarden_full_reconciliations_total";
            double rounds = service.metric(resyncs, "reconciler=ledgers");
            eventually(() ->
                    assertThat(service.metric(resyncs, "reconciler=ledgers")).isGreaterThan(rounds + 3));
            assertThat(proxy.count(writes)).isEqualTo(before);
        });
    }

    @Test
    void aPodReviewMakesNoRequest() {
        String lookups = "(?!.*watch=true).*/(namespaces(/default)?|pods.*)(\\?.*)?";
        ReviewClient client = ReviewClient.trusting(plane.certificate(), HttpClient.Version.HTTP_1_1);
        Function<String, String> review = namespace -> client.post(
                        service.url() + "/validate/pods",
                        Reviews.create(Yaml.yaml(
                                        "{apiVersion: v1, kind: Pod, metadata: {namespace: " + namespace + "}}"))
                                .json()
                                .toString())
                .body();
        long before = proxy.count(lookups);

        for (int i = 0; i < 50; i++) {
            assertThat(review.apply("default")).contains("\"allowed\":true");
        }
        assertThat(proxy.count(lookups)).isEqualTo(before);

        assertThat(review.apply("unheard-of")).contains("does not exist");
        assertThat(proxy.count("GET .*/namespaces/unheard-of")).isEqualTo(1);
    }

    @Test
    void theLeaderDies() {
        Service follower = serve();
        assertThat(follower.metric("zonewarden_leader")).isZero();
        installation.kill(service);
        service = follower;

        assertPlacesAndSees("leaderless");
        Key late = machines.cluster("late");
        machines.burst(late, 3, 1);
        JsonNode status = Json.object().set("failureDomains", machines.capi().domains("a", "b", "c"));
        Capi.patchStatus(plane.api(), machines.capi().cluster(late), status);
        eventually(() -> assertThat(machines.spread(late)).isEqualTo("1/1/1"));
        assertThat(follower.metric("zonewarden_leader")).isEqualTo(1);
    }

    @Test
    void aKindThatCannotBeListedHoldsUpReadinessOnlyForAWhile() {
        proxy.inject(MACHINE_LIST, new Proxy.Answer(500, "{\"message\":\"conversion webhook failed\"}"));
        String kubeconfig = installation.kubeconfigVia(proxy.url()).toString();
        try (Service waiting =
                        installation.launch(Map.of("KUBECONFIG", kubeconfig, "ZONEWARDEN_CACHE_SYNC_TIMEOUT", "1h"));
                Service starting =
                        installation.launch(Map.of("KUBECONFIG", kubeconfig, "ZONEWARDEN_CACHE_SYNC_TIMEOUT", "1s"))) {
            eventually(() -> assertThat(waiting.log()).contains("conversion webhook failed"));
            eventually(() -> assertThat(waiting.probe("/readyz")).isEqualTo(503));
            starting.awaitReady();
            eventually(() -> assertThat(starting.metric(STALE)).isEqualTo(1));
        }
    }

    private static void assertPlacesAndSees(String clusterName) {
        assertPlacesAndSees(service, machines, clusterName);
    }

    static void assertPlacesAndSees(Service service, Machines machines, String clusterName) {
        Key cluster = machines.cluster(clusterName, "a", "b", "c");
        machines.burst(cluster, 6, 3);

        assertThat(machines.spread(cluster)).isEqualTo("2/2/2");
        eventually(() -> {
            assertThat(service.metric("zonewarden_machines", "cluster=" + clusterName))
                    .isEqualTo(6);
            assertThat(service.metric(STALE)).isZero();
        });
    }

    private static Service serve() {
        return installation.serve(Map.of(
                "KUBECONFIG",
                installation.kubeconfigVia(proxy.url()).toString(),
                "ZONEWARDEN_RESYNC_PERIOD",
                "1s",
                "ZONEWARDEN_WATCH_SECONDS",
                "3"));
    }
}
