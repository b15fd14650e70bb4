package io.zonewarden.resilience.scaledown;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes and removes our marks. Each write is a compare-and-swap, so that another's mark is never touched. */
record MarkWriter(KubeApi api, Resource machines) {
    private static final int ATTEMPTS = 3;

    MarkWriter(KubeApi api, Cluster cluster) {
        this(api, cluster.version().resource("machines"));
    }

    /** Whether the Machine now carries this mark. */
    boolean put(Machine machine, String mark) {
        return write(machine, mark, live -> !live.markedForDeletion() || live.markedByUs());
    }

    /** Leaves a mark that has been renewed since the Machine was read. */
    boolean remove(Machine machine) {
        return write(
                machine, null, live -> live.markedByUs() && live.markedByUsAt().equals(machine.markedByUsAt()));
    }

    private boolean write(Machine machine, @Nullable String mark, Predicate<Machine> stillWanted) {
        Resource.Target target = machines.at(machine.key());
        for (int attempt = 1; ; attempt++) {
            Optional<JsonNode> object = api.get(target);
            if (object.map(Machine::of)
                    .filter(live -> live.uid().equals(machine.uid()) && !live.deleting())
                    .filter(stillWanted)
                    .isEmpty()) {
                return false;
            }
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/annotations").put(Names.DELETE_MACHINE, mark);
            try {
                api.mergePatch(target, MergePatch.guarded(patch, object.orElseThrow()));
                return true;
            } catch (ApiException e) {
                if (!(e.isConflict() || e.isNotFound()) || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
