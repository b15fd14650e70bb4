package io.zonewarden.cluster.records;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Key;
import java.util.Optional;

/**
 * Something that we remember about one Cluster, as a ConfigMap in the service's namespace. Owner references cannot cross
 * namespaces, so it names its Cluster's UID instead.
 *
 * @param contents empty when they cannot be read
 * @param key the ConfigMap's own, as are {@code uid} and {@code resourceVersion}
 * @param laterFormat a later release wrote it, so it must be neither replaced nor deleted
 */
public record ClusterRecord<T>(
        RecordKind<T> kind,
        Key cluster,
        String clusterUid,
        Optional<T> contents,
        Key key,
        String uid,
        String resourceVersion,
        boolean laterFormat) {

    /** Nothing for a Cluster that only shares the name. */
    public Optional<T> about(Cluster current) {
        return clusterUid.equals(current.uid()) ? contents : Optional.empty();
    }

    /** For one of a later format. */
    public String whyUnreadable() {
        return "ConfigMap " + key + " is from a later release; finish the upgrade, or delete it after a rollback";
    }
}
