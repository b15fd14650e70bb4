package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Mends MachineDeployments that were given Cluster API's own labels by a pasted template. Cluster API hands the mended
 * selector to their MachineSets, which then find their Machines and delete the surplus.
 */
final class SelectorRepair {
    private static final String REASON = "RepairingSelector";

    private SelectorRepair() {}

    /**
     * Present until the repair has reached every MachineSet. One that is deleted sooner leaves its Machines without an
     * owner, and then neither they nor their Cluster can be deleted.
     */
    static Optional<Blocker> stop(Children children, List<Child> found, EventRecorder events) {
        List<Child> living = found.stream().filter(child -> !child.deleting()).toList();
        for (Child child : living) {
            ObjectNode repair = repairOf(child);
            if (!repair.isEmpty()) {
                children.patch(child, repair);
                events.warning(
                        children.pool().subject(),
                        REASON,
                        "Took labels that Cluster API manages off " + child.name() + " and out of its selector.");
            }
        }
        Function<JsonNode, Optional<String>> runaway =
                set -> Optional.of(deploymentOf(set)).filter(name -> ManagedKeys.runsAway(set, name));
        return children.machineSets(living, runaway).stream()
                .flatMap(Optional::stream)
                .findFirst()
                .map(name -> new Blocker(
                        REASON,
                        "Waiting for Cluster API to give the MachineSets of %s its mended selector. It must not be paused."
                                .formatted(name)));
    }

    /** A merge patch; empty for a sound child. */
    static ObjectNode repairOf(Child child) {
        ObjectNode mended = child.object().deepCopy();
        ManagedKeys.dropLabels(mended, child.name());
        return MergePatch.between(child.object(), mended);
    }

    private static String deploymentOf(JsonNode set) {
        return Json.text(set.at("/metadata/labels"), Names.DEPLOYMENT_NAME);
    }
}
