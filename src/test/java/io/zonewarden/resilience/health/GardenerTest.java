package io.zonewarden.resilience.health;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GardenerTest {
    private final Gardener gardener = new Gardener();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2 | 2 | conditions: [{type: Available, status: 'True'}]      | NODES_AVAILABLE
            2 | 1 | conditions: [{type: Available, status: 'False'}]     | DEPLOYMENT_UNHEALTHY
            3 | 2 | conditions: [{type: Available, status: 'False'}]     | SCALING_UP
            3 | 3 | conditions: []                                       | NODES_UNAVAILABLE
            1 | 1 | replicas: 2, updatedReplicas: 1                      | ROLLING_OUT
            2 | 2 | conditions: [{type: Frozen, status: 'True'}]         | DEPLOYMENT_UNHEALTHY
            2 | 2 | conditions: [{type: ReplicaFailure, status: 'True'}] | DEPLOYMENT_UNHEALTHY
            2 | 2 | conditions: [{type: Progressing, status: 'False'}]   | DEPLOYMENT_UNHEALTHY
            3 | 2 | failedMachines: [{name: m}]                          | DEPLOYMENT_UNHEALTHY
            """)
    void judgesTwoReadyNodes(int desired, int available, String status, HealthReason expected) {
        for (String name : List.of("n1", "n2", "foreign")) {
            ObjectNode node = Fixtures.node(name, "True");
            node.withObject("/status/conditions/0").remove("lastTransitionTime");
            node.withObject("/metadata/annotations")
                    .put("node.machine.sapcloud.io/not-managed-by-mcm", name.equals("foreign") ? "1" : "0");
            gardener.addNode(node);
        }

        assertThat(judge(deployment(desired, available, status), List.of()).reason())
                .isEqualTo(expected);
    }

    @Test
    void machinesSayWhichNodesCount() {
        gardener.addNode(Fixtures.node("n1", "True"));
        gardener.addNode(Fixtures.node("stranger", "True"));
        String machine = "{metadata: {name: %s, labels: {node: %s}}, status: {currentStatus: {phase: Running}}}";

        HealthReport report =
                judge(deployment(2, 2, "replicas: 2"), List.of(yaml(machine, "m1", "n1"), yaml(machine, "m2", "n2")));

        assertThat(report.reason()).isEqualTo(HealthReason.NODES_UNAVAILABLE);
        assertThat(report.faults()).containsExactly(new HealthReport.Fault("m2", "", "Node missing"));
    }

    private HealthReport judge(JsonNode deployment, List<JsonNode> machines) {
        return new SufficientNodes(
                        gardener.counted(List.of(deployment), machines),
                        new NodeObservation.Listed(Map.of(), Map.of()),
                        List.of())
                .judge(Optional.empty(), Fixtures.DEFAULTS.progressDeadline(), Fixtures.NOW);
    }

    private static JsonNode deployment(int desired, int available, String status) {
        return yaml(
                "{metadata: {name: z1}, spec: {replicas: %d}, status: {availableReplicas: %d, %s}}",
                desired, available, status);
    }
}
