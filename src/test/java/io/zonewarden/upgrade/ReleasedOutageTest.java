package io.zonewarden.upgrade;

import static io.zonewarden.upgrade.ReleasedRecords.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ClusterOwnership;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.resilience.outage.OutageDecision;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This build reads all that the released one had written in mid-outage. {@link MidOutageUpgradeIT} made the file. */
class ReleasedOutageTest {
    private static final Instant WRITTEN = Instant.parse("2026-12-31T05:55:23Z");

    private final ClusterState prod = readAt(WRITTEN);

    @Test
    void theFleetPolicyHolds() {
        assertThat(prod.policy().outage().action()).isEqualTo(PlacementPolicy.OutageSpec.Action.REPLACE);
        assertThat(prod.policy().balancedScaleDown()).isTrue();
        assertThat(prod.policy().cordons())
                .containsExactly(new Cordon(
                        "c",
                        "FleetPolicy all",
                        Cordon.Kind.CORDON,
                        Optional.of(Instant.parse("2999-01-01T00:00:00Z")),
                        "power work"));
    }

    @Test
    void theCordonIsNotAnnouncedAgain() {
        assertThat(prod.context().recorded(ClusterRecords.CORDONS).get("c"))
                .contains("c is " + prod.policy().cordons().get(0).describe());
    }

    @Test
    void theBackOffsKeepTheirPools() {
        assertThat(prod.context().backOffs())
                .extracting(BackOff::domain, backOff -> backOff.scope().pool())
                .containsExactly(tuple("a", "MachineDeployment/gpu"));
    }

    @Test
    void theBackOffForDeadNodesBecomesAnOutage() {
        assertThat(new OutageDecision(prod, DomainHealth.of(prod), Optional.empty()).changes())
                .singleElement()
                .matches(change ->
                        change.outage().domain().equals("b") && change.outage().isOut());
        assertThat(PlacementConstraints.of(prod.context()).out()).containsOnlyKeys("b");
    }

    @Test
    void theVanishedDomainKeepsItsGracePeriod() {
        Instant end = WRITTEN.plus(Duration.ofHours(1));

        assertThat(PlacementConstraints.of(readAt(end.minusSeconds(1)).context())
                        .gone())
                .isEmpty();
        assertThat(PlacementConstraints.of(readAt(end).context()).gone()).containsExactly("d");
    }

    @Test
    void theDetachedMachineCanBeGivenBack() {
        Machine original =
                prod.machines().stream().filter(Machine::detached).findFirst().orElseThrow();

        assertThat(Detachment.of(original)).contains(new Detachment(Detachment.Cause.OUTAGE, WRITTEN, "prod", ""));
        assertThat(Detachment.labels(original)).isEqualTo(Map.of("machine-template-hash", "hash"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PlacementPolicy", "ZonalPool"})
    void theOwnerThatItGaveIsTakenOff(String kind) {
        JsonNode object = first("outage", kind);

        assertThat(object.at("/metadata/ownerReferences")).hasSize(1);
        assertThat(ClusterOwnership.removedFrom(object).at("/metadata/ownerReferences"))
                .isEmpty();
    }

    private static ClusterState readAt(Instant now) {
        Dump dump = new Dump(Assertions::fail);
        ReleasedRecords.all("outage").forEach(object -> dump.add(object, "default"));
        return dump.states(Settings.DEFAULT, now).get(0);
    }
}
