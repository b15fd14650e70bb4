package io.zonewarden.pools;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Key;
import java.util.Optional;

/**
 * One domain of a pool: the child that should be there, and the one that is.
 *
 * @param replicasIfNew what a new child would start with, which a cordon or the autoscaler can make another number
 * @param syncedGeneration the child's generation when it last matched its manifest
 */
record Slot(String domain, ObjectNode manifest, int replicasIfNew, Optional<Child> child, long syncedGeneration) {

    Key key() {
        return Key.of(manifest);
    }

    int replicas() {
        return manifest.at("/spec/replicas").asInt();
    }

    boolean gains() {
        return child.map(found -> found.desired() < replicas()).orElse(true);
    }

    /** Whether the child was made from another template. */
    boolean outdated() {
        return child.filter(found -> !found.templateHash().equals(new Child(manifest).templateHash()))
                .isPresent();
    }

    /**
     * Whether there is nothing to write. The API server adds defaults and rewrites quantities, so specs cannot be
     * compared: an edit by somebody else shows as a new generation.
     */
    boolean inSync() {
        return child.filter(found -> !found.deleting()
                        && found.generation() == syncedGeneration
                        && found.desired() == replicas()
                        && carries(found, "/metadata/labels")
                        && carries(found, "/metadata/annotations"))
                .isPresent();
    }

    boolean steady() {
        return child.filter(found -> found.isSteadyAt(replicas())).isPresent();
    }

    /** This slot after a write that gave it this child. */
    Slot syncedTo(Child written) {
        return new Slot(domain, manifest, replicasIfNew, Optional.of(written), written.generation());
    }

    /** This slot after a write that changed only its child's replicas. */
    Slot scaledTo(Child written) {
        return new Slot(domain, manifest, replicasIfNew, Optional.of(written), 0);
    }

    private boolean carries(Child found, String pointer) {
        return manifest.at(pointer)
                .propertyStream()
                .allMatch(entry ->
                        entry.getValue().equals(found.object().at(pointer).path(entry.getKey())));
    }
}
