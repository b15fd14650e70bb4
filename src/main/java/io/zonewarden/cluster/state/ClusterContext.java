package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.records.RecordKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A {@link ClusterState} without its Machines and pools. Admission needs no more, since it keeps its own counts.
 *
 * @param policy the effective one
 * @param now when it was read
 */
public record ClusterContext(
        Cluster cluster, PlacementPolicy policy, Settings settings, ClusterRecords records, Instant now) {

    /** The mode of Machines that name none of their own. */
    public Mode mode() {
        return policy.modeOr(settings.defaultMode());
    }

    public Mode modeOf(Machine machine) {
        return Mode.of(machine, policy, settings.defaultMode());
    }

    /** What we remember of this kind. A record that is damaged, or of another Cluster by this name, says nothing. */
    public <T> T recorded(RecordKind<T> kind) {
        return records.get(kind).flatMap(record -> record.about(cluster)).orElse(kind.none());
    }

    public Optional<LastMove> lastMove() {
        return records.get(MoveFormat.RECORDS).flatMap(record -> record.about(cluster));
    }

    /** Those that are avoided or on trial, sorted by domain. */
    public List<BackOff> backOffs() {
        return recorded(BackOffFormat.RECORDS).stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }

    /** How long Nodes must be down before their domain is out. A policy that asks us to act sooner shortens it. */
    public Duration outageGrace() {
        return policy.outage().holds()
                ? Collections.min(List.of(policy.outage().after(), settings.notReadyGrace()))
                : settings.notReadyGrace();
    }

    /** For asking what would happen otherwise. */
    public ClusterContext supposing(Cluster otherCluster, PlacementPolicy otherPolicy, Instant time) {
        return new ClusterContext(otherCluster, otherPolicy, settings, records, time);
    }
}
