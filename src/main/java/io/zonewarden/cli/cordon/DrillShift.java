package io.zonewarden.cli.cordon;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** The shift of one drill, for the command that judges it. */
public record DrillShift(LiveClusters live, Key cluster, String domain) {
    /** Why the service would not begin it. */
    public Optional<String> refusal(ClusterState state) {
        return ShiftProgress.refusal(supposedIn(state), domain);
    }

    /** The workers that it would have replaced. */
    public List<Machine> replaced(ClusterState state) {
        return new Preview(ShiftProgress.begun(supposedIn(state)), Replacements.unchecked()).replaced(domain);
    }

    /** Begins it, or moves its end. */
    public void holdUntil(Instant end) {
        write(edit(CordonEdit.Action.DRILL, Optional.of(end.truncatedTo(ChronoUnit.SECONDS))));
    }

    public void lift() {
        write(edit(CordonEdit.Action.END_DRILL, Optional.empty()));
    }

    private ClusterState supposedIn(ClusterState state) {
        return edit(CordonEdit.Action.DRILL, Optional.empty()).supposedIn(state);
    }

    private CordonEdit edit(CordonEdit.Action action, Optional<Instant> until) {
        return new CordonEdit(
                domain, action, until, Optional.of("drill"), live.clock().instant());
    }

    private void write(CordonEdit edit) {
        new ClusterTarget(live, cluster, warning -> {}).write(edit);
    }
}
