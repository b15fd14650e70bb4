package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.RecordKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A {@link ClusterState} without its Machines and pools. Admission needs no more, since it keeps its own counts.
 *
 * @param policy the effective one
 * @param records the Cluster's ConfigMaps among {@link ClusterRecords}, by kind
 * @param now when it was taken
 */
public record ClusterContext(
        Cluster cluster, PlacementPolicy policy, Mode defaultMode, Map<String, JsonNode> records, Instant now) {
    /** The mode of Machines that name none of their own. */
    public Mode mode() {
        return policy.mode().orElse(defaultMode);
    }

    public Mode modeOf(Machine machine) {
        return Mode.of(machine).orElse(mode());
    }

    /** The stored record, which may be damaged or left over from a Cluster of the same name. */
    public <T> Optional<ClusterRecord<T>> stored(RecordKind<T> kind) {
        return Optional.ofNullable(records.get(kind.name())).map(kind::read);
    }

    public <T> Optional<T> recorded(RecordKind<T> kind) {
        return stored(kind).flatMap(record -> record.about(cluster));
    }

    /** Those that are avoided or on trial, sorted by domain. */
    public List<BackOff> backOffs() {
        return recorded(BackOffFormat.RECORDS).orElse(List.of()).stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }
}
