package io.zonewarden.upgrade;

import static io.zonewarden.upgrade.ReleasedRecords.first;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.placement.ledger.ConfigMapLedgers;
import io.zonewarden.placement.ledger.LedgerStore.Ledger;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Values;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** This build finds and reads the records that the released one wrote. */
class ReleasedRecordsTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final KubernetesMockServer server = new KubernetesMockServer(
            new Context(), new MockWebServer(), new HashMap<>(), new KubernetesCrudDispatcher(), false);
    private KubernetesClient client;
    private final KubeApi api = new KubeApi(() -> client);

    @BeforeEach
    void start() {
        server.init(InetAddress.getLoopbackAddress(), 0);
        client = server.createClient();
    }

    @AfterEach
    void stop() {
        client.close();
        server.destroy();
    }

    @Test
    void aLedgerIsReadAndWrittenBackUnchanged() {
        JsonNode released = store("ledger");
        Key cluster = Key.of(first("ledger", "Cluster"));
        ConfigMapLedgers ledgers = new ConfigMapLedgers(api, Installation.NAMESPACE);

        Ledger ledger = ledgers.read(cluster, TIMEOUT);

        SpreadGroup group = new SpreadGroup("MachineDeployment/md", "");
        assertThat(ledger.reservations())
                .containsExactly(
                        new Reservation("38y1jc2v91lpz", group, "a", "", "", Instant.ofEpochSecond(1798269349), true));
        assertThat(ledgers.write(cluster, ledger.revision(), ledger.reservations(), TIMEOUT)
                        .join())
                .isPresent();
        assertThat(api.get(Resource.CONFIG_MAPS.at(Key.of(released)))
                        .orElseThrow()
                        .path("data"))
                .isEqualTo(released.path("data"));
    }

    @Test
    void backOffsAreRead() {
        store("back-offs");

        List<BackOff> backOffs = Values.backOffs(api, Cluster.of(first("back-offs", "Cluster")));

        assertThat(backOffs)
                .containsExactly(Values.backOff(
                        "b", Instant.parse("2026-12-26T07:18:28Z"), 1, "1 Machine failed: upgrade-backed-off-b"));
    }

    @ParameterizedTest
    @CsvSource({"rebalance-moving, MOVING", "rebalance-stopped, STOPPED"})
    void aRebalanceRecordIsFoundAndBelongsToItsCluster(String name, LastMove.Phase phase) {
        RecordKind<LastMove> phases = MoveFormat.RECORDS;
        Cluster cluster = Cluster.of(first(name, "Cluster"));
        JsonNode record = first(name, "ConfigMap");

        assertThat(phases.keyOf(Installation.NAMESPACE, cluster.key())).isEqualTo(Key.of(record));
        assertThat(phases.read(record).about(cluster).map(LastMove::phase)).contains(phase);
    }

    private JsonNode store(String name) {
        ObjectNode record = (ObjectNode) first(name, "ConfigMap");
        record.withObject("/metadata").remove("resourceVersion");
        return api.create(Resource.CONFIG_MAPS, record);
    }
}
