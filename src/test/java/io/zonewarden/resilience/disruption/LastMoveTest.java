package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.text.Text;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Values;
import io.zonewarden.upgrade.ReleasedRecords;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastMoveTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{rebalance: {enabled: true}}", "aaac");

    @Test
    void aRecordedDeletionThatNeverCameIsResumedWhileItIsStillTheMoveToMake() {
        JsonNode record =
                Disruptions.record(pool, "MOVING", NOW.minusSeconds(20)).orElseThrow();

        assertThat(plan(record).commands(any -> true)).singleElement().satisfies(command -> {
            assertThat(command.record()).isEmpty();
            assertThat(command.actions()).containsExactly(new Action.Delete(Machine.of(pool.machines.get(0))));
        });

        PoolObjects.annotate(pool.machines.get(0), Marks.STAY, "true");
        assertThat(plan(record).commands(any -> true)).isEmpty();
    }

    @Test
    void aRecordOfALaterFormatIsLeftAlone() {
        ObjectNode record = Disruptions.record(pool, "OVER", Instant.EPOCH).orElseThrow();
        record.withObject("/data").put("format", "2");
        KubeApi unused = new KubeApi(() -> {
            throw new AssertionError("it was written to");
        });
        ClusterRecord<LastMove> later = MoveFormat.RECORDS.read(record);

        assertThat(plan(record).commands(any -> true)).isEmpty();
        assertThat(plan(record).notices()).singleElement().asString().contains("from a later release");
        assertThatThrownBy(() -> new RecordStore(unused, "ours").delete(later))
                .hasMessageContaining("from a later release");
        assertThatThrownBy(() -> new RecordStore(unused, "ours")
                        .store(Cluster.of(pool.cluster), MoveFormat.RECORDS, LastMove.unknown(NOW), Optional.of(later)))
                .hasMessageContaining("from a later release");
    }

    @Test
    void aScaleDownOfAnotherPoolHoldsTheBudget() {
        JsonNode marked = PoolObjects.annotate(
                Capi.LATEST.worker(pool.key, "other", "other"), Names.DELETE_MACHINE, Marks.stamp(NOW));

        assertThat(plan().commands(any -> true)).hasSize(1);
        assertThat(plan(marked).commands(any -> true)).isEmpty();
        assertThat(plan(marked).notices()).singleElement().asString().contains("other is marked for a scale-down");
    }

    @Test
    void thePolicysDigestIsTheOneThatStoredRecordsHold() {
        PoolObjects capped = new PoolObjects(
                Capi.LATEST,
                "p",
                "{mode: Assign, rebalance: {enabled: true}, domains: [{name: b, cordoned: true}, {name: a, maxMachines: 7}]}",
                "a");

        assertThat(LastMove.policyDigest(PlacementPolicy.of(capped.policy), Cluster.of(capped.cluster)))
                .isEqualTo(Text.digest(
                        "PlacementPolicy[mode=Optional[ASSIGN], domains={a=Domain[weight=1, maxMachines=7, cordoned=false],"
                                + " b=Domain[weight=1, maxMachines=2147483647, cordoned=true]}, balancedScaleDown=false, rebalance=true, rebalanceInterval=PT10M] [a, b, c]",
                        16));
    }

    @ParameterizedTest
    @CsvSource({"rebalance-stopped, STOPPED", "rebalance-moving, MOVING"})
    void aRecordOfTheReleasedBuildMeansWhatItDid(String fixture, RebalanceStatus.State state) {
        Dump dump = new Dump(warning -> {
            throw new AssertionError(warning);
        });
        ReleasedRecords.all(fixture).forEach(object -> dump.add(object, ""));

        DisruptionPlan plan = Disruptions.plan(dump.states(Values.ASSIGN, NOW).get(0));

        assertThat(plan.commands(any -> true)).isEmpty();
        assertThat(plan.rebalancing().state()).isEqualTo(state);
    }

    private DisruptionPlan plan(JsonNode... more) {
        return Disruptions.plan(pool.state(NOW, more));
    }
}
