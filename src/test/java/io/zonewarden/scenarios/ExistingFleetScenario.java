package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The steps of docs/install.md, on a Cluster that is older than the install. */
@Install(components = "workload-clusters", variables = "ZONEWARDEN_PLACEMENT_MODE=NewPools", alone = true)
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
