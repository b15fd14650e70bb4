package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Key;
import java.util.Optional;

/**
 * A pool's share in one domain: the child that should be there, and the one that is.
 *
 * @param excess the replicas in the manifest that are only there because the pool cannot spare them yet
 * @param replicasIfNew what a new child would start with, which a cordon or the autoscaler can make another number
 * @param syncedGeneration the child's generation when it last matched its manifest
 * @param heldBack why the child may only be scaled, and not be given its manifest
 */
record DomainShare(
        PoolDomain domain,
        ObjectNode manifest,
        int excess,
        int replicasIfNew,
        Optional<Child> child,
        long syncedGeneration,
        Optional<Blocker> heldBack) {

    static DomainShare of(ZonalPool pool, ChildSizes.Size size) {
        int first = size.domain().state() != PoolDomain.State.OPEN
                ? 0
                : Autoscaling.of(pool.template())
                        .map(range -> range.clamp(size.target()))
                        .orElse(size.target());
        Optional<Child> child = size.child();
        return new DomainShare(
                size.domain(),
                ChildManifest.of(pool, size.domain(), child, child.isPresent() ? size.replicas() : first),
                size.excess(),
                first,
                child,
                child.map(found -> pool.syncedGeneration(found.name())).orElse(0L),
                Optional.empty());
    }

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

    /** This share after a write that gave it this child. */
    DomainShare syncedTo(Child written) {
        return after(written, written.generation());
    }

    /** This share after a write that changed only its child's replicas. */
    DomainShare scaledTo(Child written) {
        return after(written, 0);
    }

    DomainShare heldBackBy(Blocker blocker) {
        return new DomainShare(domain, manifest, excess, replicasIfNew, child, syncedGeneration, Optional.of(blocker));
    }

    private DomainShare after(Child written, long synced) {
        Child whole =
                child.map(before -> new Child(written.object(), before.below())).orElse(written);
        return new DomainShare(domain, manifest, excess, replicasIfNew, Optional.of(whole), synced, heldBack);
    }

    private boolean carries(Child found, String pointer) {
        return manifest.at(pointer)
                .propertyStream()
                .allMatch(entry ->
                        entry.getValue().equals(found.object().at(pointer).path(entry.getKey())));
    }
}
