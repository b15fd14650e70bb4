package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The probes pass Cluster API's own webhooks, and a Machine that its controllers made is not taken for a restored one. */
class DoctorScenario extends Scenario {
    @Test
    @Install(alone = true)
    void namesTheRunningMachineThatWasAdmittedWhileZonewardenWasDown() {
        WorkloadCluster prod = cluster().workers(1).create();
        await(() -> assertThat(prod.workers()).singleElement().matches(SeenMachine::isReady));

        await(() -> assertThat(cli("doctor").out())
                .containsPattern("ok +permissions .*DevCluster, DevMachine, DevMachineTemplate, KubeadmControlPlane")
                .containsPattern("ok +mutating-dry-run")
                .containsPattern("ok +validating-dry-run")
                .doesNotContain(namespace + "/prod"));

        zonewarden().stop();
        prod.scale(2);
        await(() -> assertThat(prod.workers()).hasSize(2).allMatch(SeenMachine::isReady));

        assertThat(cli("doctor").out())
                .containsPattern("FAULT +leader .*was released")
                .containsPattern("FAULT +mutating-dry-run")
                .containsPattern("FAULT +machines .*" + namespace + "/prod-md");
    }
}
