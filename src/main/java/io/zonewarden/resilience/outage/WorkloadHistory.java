package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.records.OutageStatus.Shortage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.records.WorkloadImpact.Affected;
import io.zonewarden.resilience.workloads.PodFindings;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Brings an Outage's account of its workloads up to date. */
final class WorkloadHistory {
    private static final Comparator<Affected> WORST_FIRST = Comparator.comparing(
                    (Affected one) -> one.reason().isEmpty())
            .thenComparing(one -> !one.isShort())
            .thenComparing(Affected::ready)
            .thenComparing(Affected::name);

    private WorkloadHistory() {}

    /** @param began when the shortage did, if this is the first look */
    static WorkloadImpact next(
            Optional<WorkloadImpact> last, PodFindings.Look look, String domain, Instant began, Instant now) {
        Shortage shortage = last.map(WorkloadImpact::shortage).orElse(Shortage.NONE);
        List<Affected> before = last.map(WorkloadImpact::affected).orElse(List.of());
        if (!look.notLookedAfter().isEmpty()) {
            return new WorkloadImpact(
                    look.notLookedAfter(),
                    shortage,
                    last.map(WorkloadImpact::podsMissing).orElse(0),
                    last.map(WorkloadImpact::podsLeft).orElse(0),
                    before);
        }
        Map<String, Affected> all = new HashMap<>();
        before.forEach(one -> all.put(one.name(), whole(one)));
        List<Affected> found = look.affected().getOrDefault(domain, List.of());
        for (Affected one : found) {
            all.merge(one.name(), one, (old, fresh) -> fresh.withLowest(Math.min(old.lowest(), fresh.lowest())));
        }
        int count = (int) found.stream().filter(Affected::isShort).count();
        return new WorkloadImpact(
                "",
                count > 0 ? shortage.of(count, before.isEmpty() ? began : now) : shortage.ended(now),
                found.stream()
                        .mapToInt(one -> Math.max(0, one.desired() - one.ready()))
                        .sum(),
                found.stream().mapToInt(Affected::left).sum(),
                all.values().stream()
                        .sorted(WORST_FIRST)
                        .limit(WorkloadImpact.MAX_AFFECTED)
                        .toList());
    }

    /** What is short after that is no longer the outage's doing. */
    static WorkloadImpact over(WorkloadImpact last, Instant now) {
        return new WorkloadImpact(last.notLookedAfter(), last.shortage().ended(now), 0, 0, last.affected());
    }

    private static Affected whole(Affected one) {
        return new Affected(one.name(), one.desired(), one.desired(), 0, one.lowest(), "", "");
    }
}
