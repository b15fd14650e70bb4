package io.zonewarden.upgrade;

import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The release replaces a lost zone's worker, and this build sees that through. The test plays the MachineSet. */
@Tag("upgrade")
class MidOutageUpgradeIT {
    private static final Capi CAPI = Capi.LATEST;
    private static final String OWNERS = "-o=jsonpath={.items[*].metadata.ownerReferences[*].kind}";

    @AutoClose
    private ControlPlane plane;

    private Machines machines;

    @Test
    void thisBuildGivesBackWhatTheReleaseDetached() throws IOException {
        String releasedJar =
                Prerequisites.releasedBuild().resolve("quarkus-run.jar").toString();
        plane = ControlPlane.shared();
        plane.installClusterApi(CAPI.version());
        machines = new Machines(plane.api(), CAPI);
        Installation installation = new Installation(plane, "zonal-pools");
        Service released =
                installation.launch(Service.commandOf(releasedJar), Map.of("ZONEWARDEN_PLACEMENT_MODE", "Assign"));
        installation.register(released.awaitReady().url(), plane.certificate().certificate());
        PoolObjects pool = loseZoneB();
        eventually(() -> {
            assertThat(plane.kubectl(
                            "get",
                            "configmaps",
                            "-n",
                            Installation.NAMESPACE,
                            "-o=jsonpath={.items[*].metadata.name} {..domains}"))
                    .contains("zonewarden-cordons-", "zonewarden-vanished-", "\"out\":true", "MachineDeployment/gpu");
            assertThat(plane.kubectl("get", "placementpolicies,zonalpools", OWNERS))
                    .isEqualTo("Cluster Cluster");
            assertThat(machines.of(pool.key))
                    .anyMatch(Machine::detached)
                    .anyMatch(machine ->
                            machine.controlPlane() && machine.annotations().containsKey(Names.SKIP_REMEDIATION));
        });
        assertThat(machines.create(pool.worker("replacement"))).isEqualTo("a");
        ReleasedRecords.saveOutage(plane);

        installation.kill(released);
        installation.serve(Map.of());

        eventually(() -> assertThat(plane.kubectl("get", "placementpolicies,zonalpools", OWNERS))
                .isEmpty());
        assertThat(machines.of(pool.key)).filteredOn(Machine::detached).hasSize(1);
        eventually(() -> assertThat(
                        plane.kubectl("get", "outages", "-o=jsonpath={..domain} {..phase} {..originals..state}"))
                .isEqualTo("b Out Detached"));
        eventually(() -> assertThat(Holds.since(Machine.of(machines.get(pool.key.sibling("cp")))))
                .isEmpty());
        Stream.of("prod-b2", "cp")
                .forEach(name -> Capi.patchStatus(
                        plane.api(),
                        machines.get(pool.key.sibling(name)),
                        yaml(
                                "conditions: [{type: NodeReady, status: 'True', reason: Up, message: Up, lastTransitionTime: '%s'}]",
                                Instant.now().truncatedTo(ChronoUnit.SECONDS))));
        eventually(() -> assertThat(machines.of(pool.key))
                .noneMatch(Machine::detached)
                .noneMatch(machine -> machine.annotations().containsKey(Names.SKIP_REMEDIATION)));
        assertThat(machines.of(pool.key))
                .filteredOn(Machine::markedForDeletion)
                .extracting(machine -> machine.key().name())
                .containsExactly("replacement");
    }

    /** Beside that, c is cordoned, d has vanished, and another pool cannot launch in a. */
    private PoolObjects loseZoneB() {
        Capi.create(plane.api(), yaml("""
                apiVersion: zonewarden.io/v1alpha1
                kind: FleetPolicy
                metadata: {name: all}
                spec:
                  priority: 3
                  outage: {action: Replace, after: 1s}
                  domains: [{name: c, cordoned: true, until: "2999-01-01T00:00:00Z", reason: power work}]
                """));
        PoolObjects pool = new PoolObjects(CAPI, "prod", "{scaleDown: Balanced}", "aabc");
        pool.machines.forEach(machine -> machine.withObject("/metadata/labels").put(Names.TEMPLATE_HASH, "hash"));
        PoolObjects.silence(pool.machines.get(2));
        pool.create(plane.api());
        ObjectNode member = Capi.in("b", CAPI.controlPlane(pool.key, "cp", "v1.34.0"));
        member.withObject("/status/nodeRef").put("name", "cp");
        machines.create(PoolObjects.silence(member));
        ObjectNode stray = Capi.in("d", CAPI.worker(pool.key, "stray", "other"));
        stray.withObject("/spec").put("providerID", "example://1");
        machines.create(stray);
        ObjectNode failed = Capi.in("a", CAPI.worker(pool.key, "failed", "gpu"));
        failed.withObject("/spec/bootstrap").put("dataSecretName", "data");
        machines.create(failed.set("status", yaml("phase: Failed")));
        plane.kubectl("apply", "-f", "k8s/examples/workers-per-zone.yaml");
        return pool;
    }
}
