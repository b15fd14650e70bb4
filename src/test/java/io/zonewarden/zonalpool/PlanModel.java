package io.zonewarden.zonalpool;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A model of the API server and of the children's controller, for tests of plans. It knows nothing of Machines. */
abstract class PlanModel {
    static final List<String> ALL = List.of("a", "b", "c", "d", "e");

    final ObjectNode pool = ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6");
    final Map<String, ObjectNode> stored = new TreeMap<>();
    final Set<String> refusing = new HashSet<>();
    List<String> domains = List.of("a", "b", "c");
    PlacementPolicy policy = PlacementPolicy.NONE;
    Mode mode = Mode.ASSIGN;

    void checkSafety(ChildDeletion removal) {
        List<Child> staying = stored.values().stream()
                .map(Child::new)
                .filter(child -> !child.deleting())
                .toList();
        assertThat(stored.size() - staying.size()).as("deletions in flight").isLessThanOrEqualTo(1);
        List<Child> wanted = staying.stream()
                .filter(child -> domains.contains(child.domain()))
                .toList();
        if (removal instanceof ChildDeletion.Retire retire) {
            assertThat(domains).doesNotContain(retire.child().domain());
            assertThat(wanted.stream().mapToInt(Child::available).sum()).isEqualTo(new ZonalPool(pool).replicas());
        } else if (removal instanceof ChildDeletion.Replace replace
                && replace.child().available() > 0) {
            assertThat(wanted).hasSize(domains.size() - 1).allMatch(child -> child.available() == child.desired());
        }
    }

    /** As the reconciler does, where a child refuses any change to the field {@code fixed}. */
    ChildDeletion pass() {
        Set<String> unchangeable = new HashSet<>();
        PoolPlan plan =
                PoolPlan.carryOut(new ZonalPool(pool), states(), children(), share -> write(share, unchangeable));
        ChildDeletion removal = ChildDeletion.next(plan, unchangeable);
        if (removal instanceof ChildDeletion.Retire retire) {
            stored.get(retire.child().domain()).withObject("/metadata").put("deletionTimestamp", "now");
        } else if (removal instanceof ChildDeletion.Replace replace) {
            stored.get(replace.child().domain()).withObject("/metadata").put("deletionTimestamp", "now");
        }
        pool.set("status", PoolStatus.of(plan, List.of(), Instant.EPOCH));
        return removal;
    }

    private DomainShare write(DomainShare share, Set<String> unchangeable) {
        String domain = share.domain().name();
        ObjectNode old = stored.get(domain);
        if (share.inSync() || refusing.contains(domain) || (old != null && new Child(old).deleting())) {
            return share;
        }
        boolean held = share.heldBack().isPresent();
        boolean refused = !held
                && old != null
                && !old.at("/spec/fixed").equals(share.manifest().at("/spec/fixed"));
        ObjectNode child = ZonalPools.stored(held || refused ? old : share.manifest(), share, old);
        stored.put(domain, child);
        if (refused) {
            unchangeable.add(domain);
        }
        return held || refused ? share.scaledTo(new Child(child)) : share.syncedTo(new Child(child));
    }

    void catchUp(String domain) {
        stored.computeIfPresent(
                domain,
                (name, child) -> new Child(child).deleting()
                        ? null
                        : child.set("status", ZonalPools.status(child, new Child(child).desired())));
    }

    void converge() {
        for (int round = 0; round < 30; round++) {
            checkSafety(pass());
            ALL.forEach(this::catchUp);
        }
    }

    void changeImmutable(String value) {
        pool.withObject("/spec/template/spec").put("fixed", value);
    }

    Map<String, Integer> scaledTo(int replicas) {
        pool.withObject("/spec").put("replicas", replicas);
        converge();
        return replicas();
    }

    Map<String, Integer> replicas() {
        Map<String, Integer> replicas = new TreeMap<>();
        stored.forEach((domain, child) -> replicas.put(domain, new Child(child).desired()));
        return replicas;
    }

    String waitingFor() {
        return pass() instanceof ChildDeletion.Wait wait ? wait.blocker().message() : "nothing";
    }

    PoolPlan plan() {
        return PoolPlan.of(new ZonalPool(pool), states(), children());
    }

    /** Without a grace period, so a domain is removed as soon as it is not published. */
    DomainStates states() {
        return new DomainStates(
                new ZonalPool(pool),
                new PoolContext(domains, "", policy, mode, Optional.empty(), Set.of(), 0, Duration.ZERO, Instant.EPOCH),
                children());
    }

    List<String> versions() {
        return children().stream().map(Child::version).toList();
    }

    void changeVersion(String version) {
        pool.withObject("/spec/template/spec/template/spec").put("version", version);
    }

    private List<Child> children() {
        return stored.values().stream().map(Child::new).toList();
    }
}
