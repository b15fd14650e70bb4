package io.zonewarden.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.OutageFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What must hold at each write of the service, judged by the model's own truth. */
final class Promises {
    /** A Node may come back just after the last look at it. */
    private static final Duration JUST_NOW = Duration.ofMinutes(1);

    private final SortedMap<Instant, Integer> budgets = new TreeMap<>();
    private final SimulatedCluster world;
    private final Supplier<String> history;

    /** @param history names it in a failure */
    Promises(SimulatedCluster world, Supplier<String> history) {
        this.world = world;
        this.history = history;
    }

    void requireBudget() {
        assertThat(world.machines().stream()
                        .filter(machine -> machine.view().detached())
                        .count())
                .as(() -> "detached Machines before another, in " + history.get())
                .isLessThan(budgets.tailMap(world.clock.instant().minus(JUST_NOW)).values().stream()
                        .reduce(budget(), Math::max));
    }

    /** A watch that is late may still show this budget, a moment after a pool has shrunk. */
    void allowForLateWatch() {
        budgets.put(world.clock.instant(), budget());
    }

    void requireSpare(SimulatedMachine victim) {
        if (victim.ready()) {
            StoredObject pool = world.pool(victim.view().deployment());
            assertThat(readyIn(pool))
                    .as(() -> "ready workers before " + victim.name() + " is removed, in " + history.get())
                    .isGreaterThan(pool.replicas());
        }
    }

    /** An original goes for want of a MachineSet, on its health check's word, or after keepFor while its pool is whole. */
    void requireReason(SimulatedMachine victim, boolean podWaits) {
        Detachment mark = Detachment.of(victim.view())
                .filter(found -> found.cause().keepsOriginal())
                .orElse(null);
        if (mark == null) {
            return;
        }
        Instant now = world.clock.instant();
        StoredObject pool = world.pool(victim.view().deployment());
        List<StoredObject> sets = world.setsOf(pool);
        boolean homeless = !sets.get(sets.size() - 1).name().equals(mark.machineSet());
        boolean condemned = !victim.has(Names.SKIP_REMEDIATION)
                && victim.status("HealthCheckSucceeded").equals("False");
        boolean expired = !mark.since().plus(policy().outage().keepFor()).isAfter(now);
        boolean dead = !victim.lastDown.plus(JUST_NOW).isBefore(now);
        assertThat(policy().outage().holds()
                        && (readyIn(pool) >= pool.replicas() || (condemned && podWaits))
                        && (homeless || (dead && (condemned || expired))))
                .as(() -> "a reason to delete " + victim.json + " at " + now + ", in " + history.get())
                .isTrue();
    }

    void requireNoOpenOutage(String domain) {
        assertThat(world.server.all("outages"))
                .map(stored -> OutageFormat.read(stored.json))
                .as(history)
                .noneMatch(outage -> outage.isOpen() && outage.domain().equals(domain));
    }

    private int budget() {
        return policy().outage()
                .maxDetachedOf(
                        world.pools().stream().mapToInt(StoredObject::replicas).sum());
    }

    private long readyIn(StoredObject pool) {
        return world.workersOf(pool).stream().filter(SimulatedMachine::ready).count();
    }

    private PlacementPolicy policy() {
        return world.server.all("placementpolicies").stream()
                .findFirst()
                .map(stored -> PlacementPolicy.of(stored.json))
                .orElse(PlacementPolicy.NONE);
    }
}
