package io.zonewarden.cli.withdraw;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.simulation.FakeApiServer;
import io.zonewarden.simulation.SimulatedCluster;
import io.zonewarden.simulation.Simulation;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeReleaseTest {
    @Test
    void aClusterWithoutAKubeconfigKeepsItsRecordUnlessItIsBeingDeleted() {
        Simulation prod = new Simulation(1, 3);
        FakeApiServer server = prod.world.server;
        NodeRecord changed = new NodeRecord(Set.of("node-1"), Set.of(), Set.of(), Instant.EPOCH);
        new RecordStore(server, "ours").sync(prod.state().context(), NodeRecord.RECORDS, changed);
        Editor editor = new Editor(server, false);
        NodeRelease release = new NodeRelease(server, editor, false);

        assertThat(release.restoreAll()).containsExactly(SimulatedCluster.KEY);
        assertThat(editor.report().failures()).singleElement().asString().contains("prod still bear our changes");

        server.beginDeletion(prod.world.cluster);

        assertThat(release.restoreAll()).isEmpty();
    }
}
