package io.zonewarden.placement;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.PoolOrigin;
import io.zonewarden.cluster.state.Caches;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PoolOrigins;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.machines.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which pools the default mode spreads, with the record that the leader keeps of them. */
class NewPoolsTest {
    private static final Instant INSTALLED = Instant.parse("2020-01-01T00:00:00Z");

    private final FakeClock clock = new FakeClock();
    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{mode: NewPools}", "");
    private final List<JsonNode> records = new ArrayList<>();

    @Test
    void itIsTheDefault() {
        assertThat(Mode.defaultIn(new Environment(Map.of()))).isEqualTo(Mode.NEW_POOLS);
    }

    @Test
    void aPoolThatWeHaveBegunToSpreadStaysOursThoughMachinesMissTheWebhook() {
        assertThat(grow()).isEqualTo("a");
        runUnplacedIn("a");
        assertThat(grow()).isEqualTo("b");

        record();
        pool.machines.clear();
        runUnplacedIn("a");
        record();

        assertThat(grow()).isEqualTo("b");
    }

    @Test
    void anOldPoolOfOneStaysWhereItIsThroughARemediation() {
        runUnplacedIn("a");
        record();

        pool.machines.clear();
        record();

        assertThat(grow()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"-1, 0, ''", "1, 0, a", "-1, 3, a"})
    void aPoolWithoutMachinesWasThereFirstIfItIsOlderAndScaledToZero(int createdAfterUs, int replicas, String domain) {
        pool.deployment
                .withObject("/metadata")
                .put("creationTimestamp", INSTALLED.plusSeconds(createdAfterUs).toString());
        pool.deployment.withObject("/spec").put("replicas", replicas);
        record();

        assertThat(grow()).isEqualTo(domain);
    }

    @Test
    void aPoolWhoseMachinesNameTheirDomainsGoesOnBeingSpread() {
        pool.deployment.withObject("/spec").put("replicas", 2);
        pool.machines.add(Capi.in("a", pool.worker("withdrawn")));
        record();

        assertThat(grow()).isEqualTo("b");
    }

    @Test
    void aDrainCoversAnOldPoolOnlyWhileItsOwnZoneIsDrained() {
        runUnplacedIn("a");
        record();
        policy("domains: [{name: c, drain: true}]");
        assertThat(next().domain()).isEmpty();

        policy("domains: [{name: a, drain: true}]");
        pool.machines.clear();
        assertThat(List.of(grow(), grow())).containsExactly("b", "c");

        policy("");
        assertThat(next().domain()).as("with the record").isEmpty();
        records.clear();
        assertThat(next().domain())
                .as("after a move, which leaves the record behind")
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Replace, b", "Hold, ''"})
    void replaceCoversAnOldPoolWhoseZoneIsOut(String action, String domain) {
        PoolObjects.silence(runUnplacedIn("a"));
        pool.machines.add(Capi.in("c", Capi.LATEST.worker(pool.key, "well", "other"))
                .set("status", yaml("nodeRef: {name: well}")));
        policy("outage: {action: " + action + "}");

        assertThat(grow()).isEqualTo(domain);
    }

    private void policy(String fields) {
        pool.policy.set("spec", yaml("{mode: NewPools, %s}", fields));
    }

    private ObjectNode runUnplacedIn(String zone) {
        ObjectNode machine = pool.worker("old-" + pool.machines.size());
        machine.withObject("/spec").put("providerID", "aws:///" + zone + "/i-1");
        pool.machines.add(machine);
        return machine;
    }

    private void record() {
        ClusterState state = pool.state(clock.instant(), records.toArray(JsonNode[]::new));
        records.add(PoolOrigin.RECORDS.configMap("ours", state.cluster(), PoolOrigins.in(state, () -> INSTALLED)));
    }

    private String grow() {
        pool.machines.add(admit());
        return Machine.of(pool.machines.get(pool.machines.size() - 1)).domain();
    }

    private Machine next() {
        return Machine.of(admit());
    }

    private ObjectNode admit() {
        Caches caches = new Caches(clock);
        Admission admission = new Admission(caches.clusters, clock);
        Stream.concat(pool.all().stream(), records.stream()).forEach(caches::put);
        return (ObjectNode) admission.admit(
                Reviews.create(pool.worker("new-" + pool.machines.size())).review());
    }
}
