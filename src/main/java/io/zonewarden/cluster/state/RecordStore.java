package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.util.Optional;

/** Writes records. Each write is a compare-and-swap against the record as it was read, or against its absence. */
public record RecordStore(KubeApi api, String namespace) {

    /** Stores the contents if they differ, or deletes the record if they need none. Returns whether it wrote. */
    public <T> boolean sync(ClusterContext context, RecordKind<T> kind, T wanted) {
        Optional<ClusterRecord<T>> last = context.records().get(kind);
        if (wanted.equals(kind.none())) {
            last.ifPresent(this::delete);
            return last.isPresent();
        }
        if (wanted.equals(context.recorded(kind))) {
            return false;
        }
        store(context.cluster(), kind, wanted, last);
        return true;
    }

    public <T> ClusterRecord<T> store(
            Cluster cluster, RecordKind<T> kind, T contents, Optional<ClusterRecord<T>> last) {
        ObjectNode configMap = kind.configMap(namespace, cluster, contents);
        if (last.isEmpty()) {
            return kind.read(api.create(Resource.CONFIG_MAPS, configMap));
        }
        requireOurs(last.get());
        configMap.withObject("/metadata").put("resourceVersion", last.get().resourceVersion());
        return kind.read(api.update(Resource.CONFIG_MAPS.at(Key.of(configMap)), configMap));
    }

    /** One that has gone already is no failure. */
    public void delete(ClusterRecord<?> record) {
        requireOurs(record);
        try {
            api.delete(Resource.CONFIG_MAPS.at(record.key()), record.uid(), record.resourceVersion());
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    private static void requireOurs(ClusterRecord<?> record) {
        if (record.laterFormat()) {
            throw new ApiException(422, record.whyUnreadable());
        }
    }
}
