package io.zonewarden.placement.scaledown;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.Names;
import io.zonewarden.json.Json;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.placement.rule.Victims;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes and removes our marks. Each write is a compare-and-swap, so that another's mark is never touched. */
record Marks(KubeApi api, Resource machines) {
    private static final int ATTEMPTS = 3;

    Marks(KubeApi api, Cluster cluster) {
        this(api, cluster.version().resource("machines"));
    }

    /** Whether the Machine now carries this mark. */
    boolean put(Machine machine, String mark) {
        return write(machine, mark, live -> !live.markedForDeletion() || Victims.markedByUs(live));
    }

    /** Leaves a mark that has been renewed since the Machine was read. */
    boolean remove(Machine machine) {
        return write(
                machine,
                null,
                live -> Victims.markedByUs(live) && Victims.markedAt(live).equals(Victims.markedAt(machine)));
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
