package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Pool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Which pools have workers to move back, once the domain that they lost works. */
public final class LostSpreads {
    private LostSpreads() {}

    public static List<LostSpread> of(ClusterState state, DomainHealth health) {
        List<LostSpread> all = new ArrayList<>(state.context().recorded(LostSpread.RECORDS));
        all.removeIf(lost -> !health.blind() && isSettled(lost, state, health));
        if (state.policy().outage().replaces() && state.context().mode().assigns()) {
            for (DomainHealth.Failure failure : health.failures(Duration.ZERO)) {
                for (Machine dead : failure.dead()) {
                    Pool pool = state.pool(dead.pool());
                    if ((dead.detached() || dead.deleting())
                            && dead.role() == Machine.Role.WORKER
                            && pool.templateDomain().isEmpty()
                            && pool.desired() > 0
                            && all.stream()
                                    .noneMatch(lost -> lost.pool().equals(pool.name())
                                            && lost.domain().equals(failure.domain()))) {
                        all.add(lostBy(pool, failure));
                    }
                }
            }
        }
        return all;
    }

    private static LostSpread lostBy(Pool pool, DomainHealth.Failure failure) {
        List<Machine> dead = failure.dead().stream()
                .filter(machine -> machine.pool().equals(pool.name()))
                .toList();
        long living = pool.machines().stream()
                .filter(machine -> machine.zone().equals(failure.domain()) && machine.isReady())
                .count();
        Instant since = dead.stream()
                .map(machine -> machine.node().since())
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return new LostSpread(pool.name(), failure.domain(), since, dead.size() + (int) living, pool.desired());
    }

    private static boolean isSettled(LostSpread lost, ClusterState state, DomainHealth health) {
        Pool pool = state.pool(lost.pool());
        if (pool.desired() == 0) {
            return true;
        }
        if (health.unfit().containsKey(lost.domain())
                || health.failure(lost.domain(), Duration.ZERO).isPresent()
                || pool.machinesAndDetached().stream().anyMatch(machine -> machine.detached() && !machine.deleting())) {
            return false;
        }
        long there = pool.machines().stream()
                .filter(machine -> machine.zone().equals(lost.domain()) && machine.isReady())
                .count();
        return there >= lost.target(pool.desired())
                || (pool.shortfall() == 0 && pool.machines().stream().noneMatch(lost::isMadeUpBy))
                || lost.since().plus(OutageDecision.RETENTION).isBefore(state.now());
    }
}
