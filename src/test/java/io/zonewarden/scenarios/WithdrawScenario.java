package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.ZoneState.DARK;
import static io.zonewarden.scenarios.ZoneState.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Uninstall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

@Install(components = "zonal-pools", variables = OutageScenario.GRACE, alone = true)
class WithdrawScenario extends Scenario {
    private static final String REPLACE = "{outage: {action: Replace, after: 5s}}";

    @Test
    void anUninstallInMidOutageKeepsEveryWorkingMachineAndLeavesNoTrace() throws IOException {
        WorkloadCluster prod = cluster().controlPlane(3).policy(REPLACE).create();
        WorkloadCluster zonal =
                cluster("zonal").controlPlane(3).workers(0).policy(REPLACE).create();
        zonal.createPool("p", "");
        forgetTheScenariosOwnWrites();
        List<WorkloadCluster> both = List.of(prod, zonal);
        both.forEach(cluster -> cluster.expectSettled("1/1/1"));
        both.forEach(cluster ->
                await(() -> assertThat(cluster.spread(SeenMachine::isReady)).isEqualTo("2/2/2")));
        zone("b", DARK);
        both.forEach(cluster -> await(() -> assertThat(cluster.readyWorkers()).isIn("2/0/1", "1/0/2")));
        List<IntSupplier> lowest =
                both.stream().map(WorkloadCluster::lowestReady).toList();
        List<String> children = zonal.workerNames();

        zonewarden().stop();
        String said = Uninstall.run(server());
        zonewarden().uninstall();

        SeenMachine dead = prod.workers().stream()
                .filter(worker -> !worker.isReady())
                .findFirst()
                .orElseThrow();
        assertThat(said).contains(dead.name() + " (not Ready) may yet come back", "Health checks see p-");
        holds(
                Duration.ofSeconds(10),
                () -> assertThat(zonal.workers())
                        .noneMatch(SeenMachine::isDeleting)
                        .map(SeenMachine::name)
                        .isEqualTo(children));
        assertThat(prod.workers()).hasSize(4).noneMatch(SeenMachine::isDeleting);
        assertThat(Uninstall.traces(server(), namespace::equals)).isEmpty();
        assertThat(cli("withdraw").orThrow()).contains("nothing to withdraw");
        assertThat(lowest).map(IntSupplier::getAsInt).containsExactly(3, 3);

        zone("b", OK);
        await(() -> assertThat(prod.workers()).hasSize(4).allMatch(SeenMachine::isReady));
        both.forEach(WorkloadCluster::delete);
        assertThat(kubectl("get", "machines,machinesets,machinedeployments", "-o", "name"))
                .isEmpty();
    }

    /** Tests create objects through the product's client, and so under its name. The service writes none of these kinds. */
    private void forgetTheScenariosOwnWrites() {
        String created = kubectl(
                "get", "kubeadmconfigtemplates,kubeadmcontrolplanes,devclusters,devmachinetemplates", "-o", "name");
        created.lines()
                .forEach(object ->
                        kubectl("patch", object, "--type=merge", "-p", "{\"metadata\": {\"managedFields\": [{}]}}"));
    }
}
