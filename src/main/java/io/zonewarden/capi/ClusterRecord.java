package io.zonewarden.capi;

import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import java.util.Optional;

/**
 * Something that we remember about one Cluster, as a ConfigMap in the service's namespace. Owner references cannot cross
 * namespaces, so it names its Cluster's UID instead.
 *
 * @param contents empty when they cannot be read
 * @param key the ConfigMap's own, as are {@code uid} and {@code resourceVersion}
 */
public record ClusterRecord<T>(
        Key cluster, String clusterUid, Optional<T> contents, Key key, String uid, String resourceVersion) {

    /** Nothing for a Cluster that only shares the name. */
    public Optional<T> about(Cluster current) {
        return clusterUid.equals(current.uid()) ? contents : Optional.empty();
    }

    /** Fails with a conflict if the record has changed since it was read. */
    public void delete(KubeApi api) {
        api.delete(Resource.CONFIG_MAPS.at(key), uid, resourceVersion);
    }
}
