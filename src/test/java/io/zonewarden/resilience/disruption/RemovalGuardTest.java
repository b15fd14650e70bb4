package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Marks that somebody else has written, on a Machine that would be deleted if they were believed. */
class RemovalGuardTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final String EVERYTHING =
            "outage: {action: Replace}, rebalance: {enabled: true}, domains: [{name: a, drain: true}]";

    @ParameterizedTest
    @EnumSource
    void aControlPlaneMachineIsNeverRemovedWhoeverOwnsIt(Detachment.Cause cause) {
        for (String owner : List.of("KubeadmControlPlane", "Cluster")) {
            for (String set : List.of("p", "gone")) {
                PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{" + EVERYTHING + "}", "bc");
                pool.machines.add(forged(
                        Capi.LATEST.ownedBy(owner, "p", "uid", Capi.LATEST.controlPlane(pool.key, "cp", "v1")),
                        cause,
                        set));

                assertThat(writes(pool)).isEmpty();
                assertThat(notices(pool))
                        .anyMatch(notice -> notice.startsWith("MarkIgnored") && notice.endsWith(": cp"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWorkerThatItsMachineSetStillControlsIsNotDetached(Detachment.Cause cause) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{outage: {action: Replace}}", "abc");
        forged(pool.machines.get(0), cause, "gone");

        assertThat(writes(pool)).isEmpty();
        assertThat(MachineCounts.of(pool.state(NOW).machines()).inCluster("a")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RESTORE")
    void aDetachedWorkerIsDeletedOnlyInAModeAndUnderAPolicyThatAskForIt(Detachment.Cause cause) {
        assertThat(writes(withDetachedWorker("{" + EVERYTHING + "}", cause)))
                .singleElement()
                .isInstanceOf(Action.Delete.class);

        for (String policy : List.of(
                "{}",
                "{scaleDown: Balanced}",
                "{mode: Audit, " + EVERYTHING + "}",
                "{mode: 'Off', " + EVERYTHING + "}")) {
            assertThat(writes(withDetachedWorker(policy, cause))).as(policy).isEmpty();
            assertThat(notices(withDetachedWorker(policy, cause)))
                    .anyMatch(notice -> notice.startsWith("RemovalRefused"));
        }
    }

    @Test
    void aMoveBackThatWeHaveNoRecordOfDeletesNothing() {
        assertThat(writes(withDetachedWorker("{" + EVERYTHING + "}", Detachment.Cause.RESTORE)))
                .isEmpty();
    }

    @Test
    void aMachineThatHasANodeIsNoFailedLaunch() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{outage: {action: Replace, keepFor: 99999h}}", "abc");
        forged(PoolObjects.detach(PoolObjects.silence(pool.machines.get(1)), "p"), Detachment.Cause.FAILED_LAUNCH, "p");

        assertThat(writes(pool)).isEmpty();
    }

    @Test
    void aMachineIsNotGivenToAnotherPool() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{}", "abc");
        ObjectNode stranger = PoolObjects.detach(Capi.in("a", pool.worker("stranger")), "p");
        stranger.withObject("/metadata/labels").put(Names.DEPLOYMENT_NAME, "other");
        pool.machines.add(stranger);

        assertThat(writes(pool)).isEmpty();
        assertThat(notices(pool)).anyMatch(notice -> notice.contains("another pool"));
    }

    @Test
    void aHoldWhoseTimeCannotBeReadDoesNotLastForEver() {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", "{outage: {action: Hold}}", "abc");
        PoolObjects.annotate(PoolObjects.silence(pool.machines.get(1)), Names.SKIP_REMEDIATION, "zonewarden.io/soon");

        assertThat(writes(pool))
                .singleElement()
                .isInstanceOfSatisfying(
                        Action.Annotate.class,
                        release -> assertThat(release.annotations()).containsEntry(Names.SKIP_REMEDIATION, ""));
    }

    private static PoolObjects withDetachedWorker(String policy, Detachment.Cause cause) {
        PoolObjects pool = new PoolObjects(Capi.LATEST, "p", policy, "bc");
        ObjectNode worker = PoolObjects.detach(Capi.in("a", pool.worker("old")), "gone");
        worker.set("status", yaml("phase: Provisioning"));
        PoolObjects.annotate(worker, Marks.RECHECK, "answered " + NOW.minusSeconds(10));
        pool.machines.add(forged(worker, cause, "gone"));
        return pool;
    }

    private static ObjectNode forged(ObjectNode machine, Detachment.Cause cause, String set) {
        machine.withObject("/metadata/labels").put(Marks.DETACHED, "true");
        return PoolObjects.annotate(
                machine,
                Marks.DETACHED,
                new Detachment(cause, NOW.minus(Duration.ofDays(1)), set, "").write(Json.object()));
    }

    private static List<Action> writes(PoolObjects pool) {
        return Disruptions.commands(pool.state(NOW)).stream()
                .flatMap(command -> command.actions().stream())
                .toList();
    }

    private static List<String> notices(PoolObjects pool) {
        return Disruptions.plan(pool.state(NOW)).notices().stream()
                .map(notice -> notice.reason().text() + ": " + notice.text())
                .toList();
    }
}
