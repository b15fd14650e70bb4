package io.zonewarden.cli.doctor;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which Machines without a domain are no sign of a fault. */
class UnplacedMachineTest {
    private static final Capi CAPI = Capi.LATEST;
    private static final Key PROD = new Key("default", "prod");
    private static final Instant NOON = Instant.parse("2027-01-01T12:00:00Z");

    private final ObjectNode machine = createdAt(NOON, CAPI.worker(PROD, "new", "md"));
    private final List<Machine> others = new ArrayList<>();
    private ObjectNode cluster = CAPI.cluster(PROD, "a!", "b!");
    private PlacementPolicy policy = PlacementPolicy.NONE;

    @ParameterizedTest
    @CsvSource({"ASSIGN, true", "NEW_POOLS, true", "AUDIT, false", "OFF, false"})
    void theModeDecidesWhereverItIsSet(Mode mode, boolean ours) {
        String written = mode.name().replace("_", "");
        assertThat(wasOurs(mode)).isEqualTo(ours);

        policy = PlacementPolicy.of(yaml("spec: {mode: '%s'}", written));
        assertThat(wasOurs(ours ? Mode.OFF : Mode.ASSIGN)).isEqualTo(ours);

        policy = PlacementPolicy.NONE;
        machine.withObject("/metadata/annotations").put(Marks.MODE, written);
        assertThat(wasOurs(ours ? Mode.OFF : Mode.ASSIGN)).isEqualTo(ours);
    }

    @Test
    void newPoolsLeavesAPoolThatWasThereFirst() {
        machine.withObject("/spec").put("providerID", "x://new");
        assertThat(wasOurs(Mode.NEW_POOLS)).isTrue();

        ObjectNode old = createdAt(NOON.minusSeconds(3_600), CAPI.worker(PROD, "old", "md"));
        old.withObject("/spec").put("providerID", "x://old");
        others.add(Machine.of(old));
        assertThat(wasOurs(Mode.NEW_POOLS)).isFalse();
    }

    @Test
    void aClusterWithoutDomainsOrAPausedOneGetsNone() {
        cluster.withObject("/spec").put("paused", true);
        assertThat(wasOurs(Mode.ASSIGN)).isFalse();

        cluster = CAPI.cluster(PROD);
        assertThat(wasOurs(Mode.ASSIGN)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {Names.CONTROL_PLANE, Names.POOL_NAME})
    void aControlPlaneThatNoDomainSuitsAndAMachinePoolGetNone(String label) {
        machine.withObject("/metadata/labels").put(label, "");

        assertThat(wasOurs(Mode.ASSIGN)).isFalse();
    }

    @Test
    void aMachineThatWasMovedHereKeepsItsOlderFields() {
        ObjectNode owner = machine.withArray("/metadata/managedFields").addObject();
        owner.put("time", NOON.minusSeconds(15).toString());
        assertThat(wasOurs(Mode.ASSIGN)).isTrue();

        owner.put("time", NOON.minusSeconds(3_600).toString());
        assertThat(wasOurs(Mode.ASSIGN)).isFalse();
    }

    @Test
    void machinesFromBeforeTheFirstStartOrASwitchOfModeDoNotCount() {
        ServiceDeployment now = revision("Assign", 0);
        Instant start = NOON.plusSeconds(5);

        assertThat(MachinesCheck.placingSince(now, List.of(revision("Assign", 0), revision("Assign", 60)), start))
                .isEqualTo(start);
        assertThat(MachinesCheck.placingSince(
                        now, List.of(revision("Assign", 90), revision("Audit", 0), revision("Assign", 60)), start))
                .isEqualTo(NOON.plusSeconds(60));
        assertThat(MachinesCheck.placingSince(now, List.of(revision("Assign", 0), revision("Audit", 60)), start))
                .isEqualTo(NOON.plusSeconds(120));
    }

    @Test
    void onlyMachinesThatCanNoLongerBePlacedAreToBeReplaced() {
        Machine waiting = Machine.of(CAPI.worker(PROD, "waiting", "md"));
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");

        assertThat(MachinesCheck.remedy(List.of(waiting), "ours"))
                .contains("The leader then places")
                .doesNotContain("replace");
        assertThat(MachinesCheck.remedy(List.of(waiting), PROD.namespace())).contains("replace them");
        assertThat(MachinesCheck.remedy(List.of(waiting, Machine.of(machine)), "ours"))
                .contains("replace default/new one");
    }

    private boolean wasOurs(Mode defaultMode) {
        Machine read = Machine.of(machine);
        return new UnplacedMachine(read, Optional.empty(), UnplacedMachine.wasRestored(machine))
                .wasOursToPlace(
                        new ClusterContext(Cluster.of(cluster), policy, Values.ASSIGN, ClusterRecords.NONE, NOON),
                        defaultMode,
                        Stream.concat(others.stream(), Stream.of(read)).toList());
    }

    private static ServiceDeployment revision(String mode, int seconds) {
        return new ServiceDeployment(createdAt(NOON.plusSeconds(seconds), yaml("""
                spec:
                  template:
                    spec:
                      containers: [{name: zonewarden, args: [serve], env: [{name: ZONEWARDEN_PLACEMENT_MODE, value: %s}]}]
                status: {conditions: [{type: Progressing, lastUpdateTime: "2027-01-01T12:02:00Z"}]}
                """, mode)));
    }

    private static ObjectNode createdAt(Instant time, ObjectNode object) {
        object.withObject("/metadata").put("creationTimestamp", time.toString());
        return object;
    }
}
