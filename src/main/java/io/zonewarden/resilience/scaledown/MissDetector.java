package io.zonewarden.resilience.scaledown;

import io.micrometer.core.instrument.Counter;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Notices a scale-down that has not heeded our marks. A MachineSet deletes marked Machines before any other, so one
 * that goes while a mark of ours stands in its set has gone in the marked one's place.
 *
 * @param leading every replica sees the deletion, and one counts it
 */
record MissDetector(ClusterApiCache clusterApi, BooleanSupplier leading, Counter misses)
        implements Cache.Listener<Machine> {
    private static final Logger LOG = Logger.getLogger(MissDetector.class);

    @Override
    public void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        if (before == null || before.deleting() || (after != null && !after.deleting())) {
            return;
        }
        // A health check's remediation deletes a Machine whatever the marks say.
        if (before.markedForDeletion() || before.health().checkFailed() || !leading.getAsBoolean()) {
            return;
        }
        clusterApi.machinesOf(before.cluster()).stream()
                .filter(other ->
                        MarkSweeper.carriesOurMark(other) && other.owner().equals(before.owner()))
                .findFirst()
                .ifPresent(marked -> {
                    misses.increment();
                    LOG.warn(Text.printable(
                            "Machine %s (%s) was deleted in place of %s (%s), which we had marked, so its pool may be uneven"
                                    .formatted(key, before.zone(), marked.name(), marked.zone())));
                });
    }
}
