package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
                .filter(entry -> entry.active() && entry.cause() == BackOffEntry.Cause.LAUNCHES)
                .map(BackOffEntry::backOff)
                .toList();
    }

    /** The latest Outage of each domain, by domain. An earlier release's back-off for dead Nodes counts as one. */
    public Map<String, Outage> outages() {
        Map<String, Outage> latest = new TreeMap<>();
        records.outages().stream()
                .filter(outage -> outage.isAbout(cluster))
                .sorted(Comparator.comparing(Outage::since)
                        .thenComparing(Outage::isOpen)
                        .thenComparing(Outage::key))
                .forEach(outage -> latest.put(outage.domain(), outage));
        for (BackOffEntry entry : recorded(BackOffFormat.RECORDS)) {
            Outage last = latest.get(entry.domain());
            if (entry.active()
                    && entry.cause() == BackOffEntry.Cause.NODES
                    && (last == null
                            || (!last.isOpen() && last.status().phaseSince().isBefore(entry.began())))) {
                latest.put(
                        entry.domain(),
                        Outage.open(
                                cluster,
                                entry.domain(),
                                Outage.Cause.DETECTED,
                                entry.began(),
                                last == null ? "" : last.key().name(),
                                entry.backOff().reason()));
            }
        }
        return latest;
    }

    /** The policy's terms. While a policy under which we acted is missing, nothing is kept for less long than it said. */
    public OutageStatus.Terms termsIn(String domain) {
        OutageStatus.Terms current = OutageStatus.Terms.of(policy);
        OutageStatus.Terms recorded = recordedTerms(domain).orElse(current);
        boolean keepsLonger =
                !recorded.sourcesRemainIn(policy) && recorded.keepFor().compareTo(current.keepFor()) > 0;
        return !policy.outage().holds() || keepsLonger ? recorded : current;
    }

    /** The domains that a policy shifts, and whose Outages say that this is in force. */
    public Set<String> shifted() {
        if (policy.cordons().stream().noneMatch(Cordon::shift)) {
            return Set.of();
        }
        return outages().values().stream()
                .filter(outage ->
                        outage.isShifted() && policy.shiftOf(outage.domain()).isPresent())
                .map(Outage::domain)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** As it will be once these are stored. */
    public ClusterContext with(List<Outage> changed) {
        Map<Key, Outage> all = new TreeMap<>();
        Stream.concat(records.outages().stream(), changed.stream()).forEach(outage -> all.put(outage.key(), outage));
        return new ClusterContext(
                cluster, policy, settings, new ClusterRecords(records.all(), List.copyOf(all.values())), now);
    }

    /** Those under which we have acted in the domain's open Outage. */
    public Optional<OutageStatus.Terms> recordedTerms(String domain) {
        return Optional.ofNullable(outages().get(domain))
                .filter(Outage::isOpen)
                .flatMap(outage -> outage.status().terms());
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
