package io.zonewarden.placement;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two replicas that take reviews in turn. The second reaches the API server through a proxy that can misbehave. */
@Tag("slow")
class LedgerIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String MACHINE_WATCH = "GET .*/machines\\?.*watch=true.*";
    private static final String STALE = "zonewarden_cache_stale";

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Proxy toApiServer;
    private static Proxy toReplicas;
    private static Service first;
    private static Service second;
    private static Machines machines;
    private static Machines asController;

    @BeforeAll
    static void start() throws Exception {
        plane = ControlPlane.shared();
        plane.installClusterApi(ApiVersion.V1BETA2);
        installation = new Installation(plane);
        toApiServer = plane.own(new Proxy(plane.certificate(), plane.url()));
        first = installation.launch(Map.of("ZONEWARDEN_RESYNC_PERIOD", "2s"));
        second = launchBehindProxy();
        toReplicas = plane.own(new Proxy(
                plane.certificate(),
                first.awaitReady().url(),
                second.awaitReady().url()));
        installation.register(toReplicas.url(), plane.certificate().certificate());
        machines = new Machines(plane.api(), CAPI);
        plane.kubectl("create", "serviceaccount", "capi");
        plane.kubectl(
                "create", "clusterrolebinding", "capi", "--clusterrole=cluster-admin", "--serviceaccount=default:capi");
        asController = new Machines(
                plane.apiAs(plane.kubectl("create", "token", "capi").strip()), CAPI);
    }

    @AfterEach
    void heal() {
        toApiServer.heal();
    }

    @Test
    void burstsEndExactlyEven() {
        Key large = clusterApart("large");
        machines.burst(large, 300, 30);
        assertThat(machines.spread(large)).isEqualTo("100/100/100");
        for (Service replica : new Service[] {first, second}) {
            assertThat(replica.metric("zonewarden_placements_total", "cluster=large"))
                    .isGreaterThan(100);
        }

        for (int round = 0; round < 10; round++) {
            Key small = machines.cluster("three-" + round, "a", "b", "c");
            machines.burst(small, 3, 3);
            assertThat(machines.spread(small)).isEqualTo("1/1/1");
        }
    }

    @Test
    void aReplicaDiesBetweenTwoBursts() {
        Key cluster = clusterApart("killed");
        machines.burst(cluster, 151, 30);
        second.close();
        second = launchBehindProxy();
        toReplicas.sendTo(first.url());
        machines.burst(cluster, 49, 30);
        toReplicas.sendTo(first.url(), second.awaitReady().url());
        machines.burst(cluster, 100, 30);

        assertThat(machines.spread(cluster)).isEqualTo("100/100/100");
    }

    @Test
    void aDelayedWatchChangesNothing() {
        Key cluster = clusterApart("delayed");
        toApiServer.inject(MACHINE_WATCH, new Proxy.Delay(Duration.ofSeconds(3)));
        machines.burst(cluster, 300, 30);

        assertThat(machines.spread(cluster)).isEqualTo("100/100/100");
    }

    @Test
    void aStalledWatchChangesNothingAndIsReported() {
        Key cluster = clusterApart("stalled");
        toApiServer.inject(MACHINE_WATCH, new Proxy.Silence());
        machines.burst(cluster, 151, 30);
        eventually(() -> assertThat(second.metric(STALE, "resource=machines.cluster.x-k8s.io"))
                .isEqualTo(1));
        // As if they had expired: now only a live count can be right.
        plane.kubectl("delete", "configmap", "-n", Installation.NAMESPACE, ConfigMapLedgers.nameFor(cluster));
        machines.burst(cluster, 147, 30);
        String warnings = plane.tryApply(
                        CAPI.worker(cluster, "stalled-a", "md") + "\n" + CAPI.worker(cluster, "stalled-b", "md"))
                .err();

        assertThat(machines.spread(cluster)).isEqualTo("100/100/100");
        assertThat(warnings).contains("view of the cluster is stale");
        toApiServer.heal();
        eventually(() -> assertThat(second.metric(STALE)).isZero());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aControllerEndsEvenThoughCreatesAreRefused(boolean namesItsMachines) {
        Key cluster = machines.cluster("refused-" + namesItsMachines, "a", "b", "c");
        int refusals = 0;
        for (int attempt = 0; attempt < 33; attempt++) {
            ObjectNode machine = owned(cluster, cluster.name() + "-" + (namesItsMachines ? attempt : ""));
            // Ten, twenty and thirty are tried five times each, as a controller in a retry loop would.
            for (int retry = 0; attempt % 10 == 9 && retry < 5; retry++) {
                refusals += refuse(machine);
            }
            if (attempt % 10 != 9) {
                asController.create(machine);
            }
        }

        assertThat(refusals).isEqualTo(15);
        assertThat(machines.spread(cluster)).isEqualTo("10/10/10");
    }

    @Test
    void capsHoldUnderConcurrentCreates() {
        plane.apply(yaml("""
                        apiVersion: zonewarden.io/v1alpha1
                        kind: PlacementPolicy
                        metadata: {name: capped}
                        spec: {domains: [{name: a, maxMachines: 2}, {name: b, maxMachines: 5}, {name: c, maxMachines: 9}]}
                        """).toString());
        Key cluster = machines.cluster("capped", "a", "b", "c");
        Queue<String> denials = new ConcurrentLinkedQueue<>();
        Machines.inParallel(40, 20, index -> {
            try {
                machines.create(CAPI.worker(cluster, "capped-", "md-" + index % 2));
            } catch (ApiException e) {
                denials.add(e.getMessage());
            }
        });

        assertThat(machines.spread(cluster)).isEqualTo("2/5/9");
        assertThat(denials)
                .hasSize(24)
                .allMatch(denial -> denial.contains("403") && denial.contains("at its cap of 9"));
    }

    @Test
    void aCorruptLedgerIsReplaced() {
        Key cluster = machines.cluster("corrupt", "a", "b", "c");
        machines.burst(cluster, 4, 1);
        plane.api().mergePatch(ledgerOf(cluster), yaml("{data: {reservations: '[{oops'}}"));
        machines.burst(cluster, 5, 1);

        assertThat(machines.spread(cluster)).isEqualTo("3/3/3");
        assertThat(first.metric("zonewarden_ledger_corruptions_total")
                        + second.metric("zonewarden_ledger_corruptions_total"))
                .isEqualTo(1);
        assertThat(Json.parse(
                        ledger(cluster).orElseThrow().at("/data/reservations").asText()))
                .isNotEmpty();
    }

    @Test
    void aLedgerGoesWhenItsEntriesHaveExpired() {
        Key expired = machines.cluster("expired", "a");
        Key live = machines.cluster("live", "a");
        machines.burst(expired, 1, 1);
        machines.burst(live, 1, 1);
        String reservations =
                ledger(expired).orElseThrow().at("/data/reservations").asText();
        ObjectNode aged = Json.object();
        aged.putObject("data")
                .put(
                        "reservations",
                        reservations.replaceFirst(",\\d+,", "," + Instant.now().getEpochSecond() + ","));
        plane.api().mergePatch(ledgerOf(expired), aged);

        eventually(() -> assertThat(ledger(expired)).isEmpty());
        assertThat(ledger(live)).isPresent();
    }

    @Test
    void anUnwritableLedgerStillPlacesAndSaysSo() {
        Key cluster = machines.cluster("unwritable", "a", "b", "c");
        toReplicas.sendTo(second.url());
        toApiServer.inject("(PUT|POST) .*/configmaps.*", new Proxy.Answer(403, "{\"message\":\"no\"}"));
        machines.burst(cluster, 8, 8);
        toApiServer.inject("(PUT|POST) .*/configmaps.*", new Proxy.Silence());
        String warning = plane.tryApply(
                        CAPI.worker(cluster, "unwritable-last", "md").toString())
                .err();
        toReplicas.sendTo(first.url(), second.url());

        assertThat(machines.spread(cluster)).isEqualTo("3/3/3");
        assertThat(warning).contains("placed without the reservation ledger");
        assertThat(second.metric("zonewarden_ledger_fallbacks_total", "reason=unavailable"))
                .isEqualTo(9);
    }

    private static Service launchBehindProxy() {
        return installation.launch(Map.of(
                "KUBECONFIG",
                installation.kubeconfigVia(toApiServer.url()).toString(),
                "ZONEWARDEN_RESYNC_PERIOD",
                "2s",
                "ZONEWARDEN_WATCH_SECONDS",
                "3"));
    }

    /** In a namespace of its own, since a live list reads every Machine of its namespace. */
    private static Key clusterApart(String name) {
        plane.api().create(Resource.NAMESPACES, yaml("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name));
        return Key.of(Capi.create(plane.api(), CAPI.cluster(new Key(name, name), "a", "b", "c")));
    }

    private static ObjectNode owned(Key cluster, String name) {
        return CAPI.ownedBy("MachineSet", "ms", "uid-" + cluster.name(), CAPI.worker(cluster, name, "md"));
    }

    /** Labels are validated after mutation, so this Machine is admitted and never stored. */
    private static int refuse(ObjectNode machine) {
        ObjectNode invalid = machine.deepCopy();
        invalid.withObject("/metadata/labels").put("invalid", "not a label value");
        try {
            asController.create(invalid);
            return 0;
        } catch (ApiException e) {
            return e.code() == 422 ? 1 : 0;
        }
    }

    private static Resource.Target ledgerOf(Key cluster) {
        return Resource.CONFIG_MAPS.at(new Key(Installation.NAMESPACE, ConfigMapLedgers.nameFor(cluster)));
    }

    private static Optional<JsonNode> ledger(Key cluster) {
        return plane.api().get(ledgerOf(cluster));
    }
}
