package io.zonewarden.cluster.domains;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.VanishedDomain;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.resilience.disruption.RebalanceMoves;
import io.zonewarden.resilience.scaledown.ScaleDownVictims;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Cluster publishes a, b and c, and not z. */
class VanishedDomainsTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration GRACE = Duration.ofHours(1);

    private final PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "aaaabzzz");

    @ParameterizedTest
    @CsvSource({"59, a, false", "60, z, true"})
    void itsMachinesGoFirstAndAreMovedOnlyAfterTheGracePeriod(int minutes, String first, boolean moved) {
        JsonNode renewed = recordOf(pool.state(START.plusSeconds(600), recordOf(pool.state(START))));
        ClusterState later = pool.state(START.plus(Duration.ofMinutes(minutes)), renewed);
        PlacementConstraints constraints = PlacementConstraints.of(later);

        assertThat(ScaleDownVictims.of(
                        constraints, later.machines(), later.sets().all().get(0), 7))
                .singleElement()
                .satisfies(victim -> assertThat(victim.zone()).isEqualTo(first));
        assertThat(RebalanceMoves.plan(constraints, later.machines(), later.now()).stream()
                        .anyMatch(move -> move.from().equals("z")))
                .isEqualTo(moved);
    }

    @Test
    void aDomainThatIsPublishedAgainIsForgotten() {
        JsonNode record = recordOf(pool.state(START));
        pool.cluster.withObject("/status").set("failureDomains", Capi.LATEST.domains("a", "b", "z"));

        assertThat(VanishedDomainReconciler.vanishedIn(pool.state(START, record)))
                .isEmpty();
    }

    @Test
    void aDamagedRecordStartsTheWaitAgain() {
        ObjectNode record = recordOf(pool.state(START));
        record.withObject("/data").put("domains", "{");
        ClusterState later = pool.state(START.plus(GRACE), record);

        assertThat(PlacementConstraints.of(later).justVanished("z")).isTrue();
        assertThat(VanishedDomainReconciler.vanishedIn(later).get("z").since()).isEqualTo(later.now());
    }

    @Test
    void aTemplateThatNamesAnUnpublishedDomainLeavesNoRecord() {
        pool.set.withObject("/spec/template/spec").put("failureDomain", "z");

        assertThat(VanishedDomainReconciler.vanishedIn(pool.state(START))).isEmpty();
    }

    private ObjectNode recordOf(ClusterState state) {
        return VanishedDomain.RECORDS.configMap(
                "zonewarden-system", Cluster.of(pool.cluster), VanishedDomainReconciler.vanishedIn(state));
    }
}
