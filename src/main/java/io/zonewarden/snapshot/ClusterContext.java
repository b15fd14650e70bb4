package io.zonewarden.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.RecordKind;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A {@link ClusterSnapshot} without its Machines and pools. Admission needs no more, since it keeps its own counts.
 *
 * @param policy the effective one
 * @param records the Cluster's ConfigMaps among {@link Records}, by kind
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
}
