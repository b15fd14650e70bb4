package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import java.util.List;

/** The back-off controller's decision, for simulations in other packages. */
public final class BackOffJudge {
    private BackOffJudge() {}

    /** The record that it would store for the Cluster. */
    public static JsonNode record(ClusterState snapshot, Settings settings) {
        List<ObservedMachine> machines = snapshot.machines().stream()
                .map(machine -> ObservedMachine.of(machine, new NodeObservation.FromMachines()))
                .toList();
        BackOffDecision decision = new BackOffDecision(
                snapshot.cluster().domainNames(),
                machines,
                DomainHealth.of(snapshot),
                DomainHealth.grace(snapshot.policy(), settings),
                snapshot.context().recorded(BackOffFormat.RECORDS).orElse(List.of()),
                settings,
                snapshot.now());
        return BackOffFormat.RECORDS.configMap("ours", snapshot.cluster(), decision.entries());
    }
}
