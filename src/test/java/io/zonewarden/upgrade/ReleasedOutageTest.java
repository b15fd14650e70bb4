package io.zonewarden.upgrade;

import static io.zonewarden.upgrade.ReleasedRecords.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.ClusterOwnership;
import io.zonewarden.capi.Machine;
import io.zonewarden.disruption.Detachment;
import io.zonewarden.domains.VanishedDomains;
import io.zonewarden.health.BackOff;
import io.zonewarden.health.BackOffs;
import io.zonewarden.policy.Cordon;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.snapshot.Dump;
import io.zonewarden.snapshot.Records;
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

    private final ClusterSnapshot prod = readAt(WRITTEN);

    @Test
    void theFleetPolicyHolds() {
        assertThat(prod.policy().outage().action()).isEqualTo(PlacementPolicy.Outage.Action.REPLACE);
        assertThat(prod.policy().balancedScaleDown()).isTrue();
        assertThat(prod.policy().cordons())
                .containsExactly(new Cordon(
                        "c",
                        "FleetPolicy all",
                        false,
                        Optional.of(Instant.parse("2999-01-01T00:00:00Z")),
                        "power work"));
    }

    @Test
    void theCordonIsNotAnnouncedAgain() {
        assertThat(prod.context()
                        .recorded(Records.CORDONS)
                        .orElseThrow()
                        .path("announced")
                        .asText())
                .contains("c is " + prod.policy().cordons().get(0).describe());
    }

    @Test
    void theBackOffsKeepTheirPools() {
        assertThat(BackOffs.in(prod.context()))
                .extracting(BackOff::domain, backOff -> backOff.scope().pool(), BackOff::out)
                .containsExactly(tuple("a", "MachineDeployment/gpu", false), tuple("b", "", true));
    }

    @Test
    void theVanishedDomainKeepsItsGracePeriod() {
        Instant end = WRITTEN.plus(Duration.ofHours(1));

        assertThat(VanishedDomains.goneIn(readAt(end.minusSeconds(1)).context()))
                .isEmpty();
        assertThat(VanishedDomains.goneIn(readAt(end).context())).containsExactly("d");
    }

    @Test
    void theDetachedMachineCanBeGivenBack() {
        Machine original =
                prod.machines().stream().filter(Machine::detached).findFirst().orElseThrow();

        assertThat(Detachment.of(original)).contains(new Detachment(Detachment.Cause.OUTAGE, WRITTEN, "prod"));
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

    private static ClusterSnapshot readAt(Instant now) {
        Dump dump = new Dump(Assertions::fail);
        ReleasedRecords.all("outage").forEach(object -> dump.add(object, "default"));
        return dump.snapshots(Mode.NEW_POOLS, now).get(0);
    }
}
