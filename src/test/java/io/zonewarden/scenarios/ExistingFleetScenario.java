package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** The steps of docs/install.md, on a Cluster that is older than the install. */
@Install(components = "workload-clusters", alone = true)
class ExistingFleetScenario extends Scenario {
    @Test
    void aPoolThatWasThereFirstIsReportedThenLeftAloneThenSpread() throws IOException {
        zonewarden().uninstall();
        WorkloadCluster prod = cluster().workers(2).create().expectSettled("2/0/0");
        assertAtRisk("2 of 3 Machines in no known domain");

        zonewarden().start();
        awaitObservedInA(prod);
        assertAtRisk("2 of 2 in prod-md");

        List<String> first = prod.workerNames();
        prod.rollOut();
        await(() -> assertThat(prod.workerNames()).doesNotContainAnyElementsOf(first));
        prod.expectSettled("2/0/0");
        awaitObservedInA(prod);

        List<String> second = prod.workerNames();
        prod.patchPool("{spec: {template: {metadata: {annotations: {zonewarden.io/mode: Assign}}}}}");
        await(() -> assertThat(prod.workers())
                .allMatch(worker -> worker.annotation("zonewarden.io/mode").equals("Assign")));
        prod.scale(6);

        prod.expectSettled("2/2/2");
        assertThat(prod.workers())
                .filteredOn(worker -> worker.domain().isEmpty())
                .map(SeenMachine::name)
                .isEqualTo(second);
    }

    @Test
    void anOldPoolOfOneStaysThroughARemediationAndLeavesOnlyForADrain() throws IOException {
        zonewarden().uninstall();
        WorkloadCluster prod = cluster().workers(1).create().expectSettled("1/0/0");
        zonewarden().start();
        awaitObservedInA(prod);

        String first = prod.workerNames().get(0);
        kubectl("delete", "machine", first);
        prod.expectSettled("1/0/0");
        awaitObservedInA(prod);

        IntSupplier lowest = prod.lowestReady();
        prod.policy("{domains: [{name: a, drain: true}]}");
        prod.expectSettled("0/1/0");
        assertThat(lowest.getAsInt()).isOne();

        prod.policy("{domains: []}");
        prod.rollOut();
        prod.expectSettled("1/0/0");
    }

    private void assertAtRisk(String why) {
        Subprocess.Result survey = cli("survey", "prod");
        assertThat(survey.out()).contains(why);
        assertThat(survey.exitCode()).isEqualTo(1);
    }

    private static void awaitObservedInA(WorkloadCluster cluster) {
        await(() -> assertThat(cluster.workers())
                .map(worker -> worker.annotation("zonewarden.io/observed-zone"))
                .containsOnly("a"));
        assertThat(cluster.workers()).map(SeenMachine::domain).containsOnly("");
    }
}
