package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;

/** A view of a Deployment or MachineDeployment that a pool owns. */
record Child(JsonNode object) {
    /** The digest of all that the pool last asked of the child, less its replicas. */
    static final String TEMPLATE_HASH = "zonewarden.io/template-hash";

    Key key() {
        return Key.of(object);
    }

    String name() {
        return key().name();
    }

    String uid() {
        return Json.text(object.at("/metadata/uid"));
    }

    String resourceVersion() {
        return Json.text(object.at("/metadata/resourceVersion"));
    }

    long generation() {
        return object.at("/metadata/generation").asLong();
    }

    String domain() {
        return Json.text(object.at("/metadata/annotations"), ChildNames.DOMAIN);
    }

    String templateHash() {
        return Json.text(object.at("/metadata/annotations"), TEMPLATE_HASH);
    }

    boolean deleting() {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    boolean paused() {
        return Cluster.isPaused(object);
    }

    int desired() {
        return object.at("/spec/replicas").asInt(1);
    }

    int replicas() {
        return object.at("/status/replicas").asInt();
    }

    boolean empty() {
        return desired() == 0 && replicas() == 0;
    }

    int ready() {
        return object.at("/status/readyReplicas").asInt();
    }

    int available() {
        return object.at("/status/availableReplicas").asInt();
    }

    /** Whether its status describes its current spec. */
    boolean observed() {
        return object.at("/status/observedGeneration").asLong() >= generation();
    }

    /** Whether it runs exactly this many replicas, all available, and is neither rolling nor scaling. */
    boolean isSteadyAt(int count) {
        int upToDate = ChildKind.of(object) == ChildKind.MACHINE_DEPLOYMENT
                ? MachineDeployment.of(object).upToDate()
                : object.at("/status/updatedReplicas").asInt();
        return !deleting()
                && observed()
                && desired() == count
                && replicas() == count
                && upToDate >= count
                && available() >= count;
    }
}
