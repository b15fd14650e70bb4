package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineHealth;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Cluster API in miniature: rolling updates, MachineSets that scale down blind to domains, and slow Machines. */
final class World {
    private static final Key CLUSTER = new Key("default", "prod");

    private static final class Host {
        String name = "";
        String domain = "";
        Instant created = Instant.EPOCH;
        boolean joined;
        boolean sick;
        boolean deleting;
        Map<String, String> annotations = Map.of();

        NodeStatus.State node() {
            if (!joined) {
                return NodeStatus.State.AWAITED;
            }
            return sick ? NodeStatus.State.NOT_READY : NodeStatus.State.READY;
        }

        boolean available() {
            return joined && !sick && !deleting;
        }
    }

    private static final class Revision {
        final List<Host> hosts = new ArrayList<>();
        final String name;
        int replicas;
        long generation;

        Revision(String name) {
            this.name = name;
        }
    }

    /** A MachineDeployment. Its last revision is the current one. */
    static final class Pool {
        private final List<Revision> revisions = new ArrayList<>();
        final String name;
        int replicas;
        int surge = 1;
        int unavailable;

        Pool(String name) {
            this.name = name;
        }

        private Revision current() {
            return revisions.get(revisions.size() - 1);
        }

        private List<Host> hosts() {
            return revisions.stream()
                    .flatMap(revision -> revision.hosts.stream())
                    .toList();
        }

        boolean atRest() {
            return hosts().size() == replicas
                    && current().hosts.size() == replicas
                    && revisions.stream().allMatch(revision -> revision.replicas == revision.hosts.size())
                    && hosts().stream().allMatch(Host::available);
        }

        List<Integer> counts(List<String> domains) {
            return domains.stream()
                    .map(domain -> (int) hosts().stream()
                            .filter(host -> host.domain.equals(domain))
                            .count())
                    .toList();
        }
    }

    final FakeClock clock = new FakeClock();
    final List<Pool> pools = new ArrayList<>();
    final Set<String> outages = new TreeSet<>();
    private final Map<String, BackOff> backOffs = new TreeMap<>();
    private final Random random;
    private final Cluster cluster;
    private final PlacementPolicy policy;
    private int serial;

    World(Random random, List<String> domains, PlacementPolicy policy) {
        this.random = random;
        this.cluster = Cluster.of(Capi.LATEST.cluster(CLUSTER, domains.toArray(String[]::new)));
        this.policy = policy;
    }

    Pool addPool(int replicas) {
        Pool pool = new Pool("md" + pools.size());
        pool.replicas = replicas;
        roll(pool);
        pools.add(pool);
        return pool;
    }

    void roll(Pool pool) {
        pool.revisions.add(new Revision("set" + serial++));
    }

    /** Every controller and Machine gets a chance to take a step, and may miss it. */
    void tick() {
        clock.advance(Duration.ofSeconds(20));
        outages.stream()
                .filter(domain -> random.nextInt(3) == 0)
                .forEach(domain -> backOffs.put(
                        domain, Values.backOff(domain, clock.instant().plusSeconds(300), 1, "down")));
        backOffs.keySet().removeIf(domain -> !outages.contains(domain) && random.nextInt(3) == 0);
        for (Pool pool : pools) {
            if (random.nextInt(4) > 0) {
                deploy(pool);
            }
            for (Revision revision : pool.revisions) {
                revision.hosts.removeIf(host -> host.deleting && random.nextBoolean());
                revision.hosts.forEach(this::live);
                sweepMarks(pool, revision);
                if (random.nextInt(4) > 0) {
                    replicate(pool, revision);
                }
            }
            Revision current = pool.current();
            pool.revisions.removeIf(old -> !old.equals(current) && old.replicas == 0 && old.hosts.isEmpty());
        }
    }

    boolean atRest() {
        return backOffs.isEmpty() && pools.stream().allMatch(Pool::atRest);
    }

    /** Returns the Machine's pool. */
    Pool delete(Machine machine) {
        host(machine).deleting = true;
        return pools.stream()
                .filter(pool -> pool.name.equals(machine.deployment()))
                .findFirst()
                .orElseThrow();
    }

    MoveBlockers view() {
        return new MoveBlockers(
                constraints(),
                machines(),
                pools.stream()
                        .flatMap(pool -> pool.revisions.stream().map(revision -> set(pool, revision)))
                        .toList(),
                pools.stream().map(World::deployment).toList());
    }

    private void live(Host host) {
        boolean down = outages.contains(host.domain);
        host.sick = down && host.joined;
        host.joined |= !down && random.nextBoolean();
        // A MachineHealthCheck gives up on it.
        host.deleting |= down && random.nextInt(4) == 0;
    }

    private void deploy(Pool pool) {
        Revision current = pool.current();
        int total =
                pool.revisions.stream().mapToInt(revision -> revision.replicas).sum();
        int room = Math.max(0, pool.replicas + pool.surge - total);
        scale(pool, current, Math.min(pool.replicas, current.replicas + room));
        long spare = pool.revisions.stream().mapToLong(World::staysAvailable).sum() - pool.replicas + pool.unavailable;
        for (Revision old : pool.revisions.subList(0, pool.revisions.size() - 1)) {
            long working = staysAvailable(old);
            long taken = Math.max(0, Math.min(spare, working));
            spare -= taken;
            scale(pool, old, (int) (working - taken));
        }
    }

    private static long staysAvailable(Revision revision) {
        return Math.min(
                revision.replicas,
                revision.hosts.stream().filter(Host::available).count());
    }

    private void scale(Pool pool, Revision revision, int replicas) {
        if (replicas < revision.replicas && policy.balancedScaleDown()) {
            List<Machine> victims = ScaleDownVictims.of(constraints(), machines(), set(pool, revision), replicas);
            revision.hosts.forEach(host -> host.annotations = Map.of());
            victims.forEach(victim ->
                    host(victim).annotations = Map.of(Names.DELETE_MACHINE, ScaleDownVictims.mark(clock.instant())));
        }
        revision.generation += replicas == revision.replicas ? 0 : 1;
        revision.replicas = replicas;
    }

    private void sweepMarks(Pool pool, Revision revision) {
        if (revision.hosts.stream().anyMatch(host -> !host.deleting && !host.annotations.isEmpty())) {
            List<Machine> needed =
                    ScaleDownVictims.of(constraints(), machines(), set(pool, revision), revision.replicas);
            revision.hosts.stream()
                    .filter(host -> !needed.contains(machine(pool, revision, host)))
                    .forEach(host -> host.annotations = Map.of());
        }
    }

    private void replicate(Pool pool, Revision revision) {
        while (revision.hosts.size() < revision.replicas && revision.equals(pool.current())) {
            Host host = new Host();
            host.name = "m" + serial++;
            host.created = clock.instant();
            SpreadGroup group = SpreadGroup.of(machine(pool, revision, host));
            Choice choice = new PlacementRule(
                            constraints(), group, List.of(MachineCounts.of(machines())), clock.instant())
                    .choose();
            host.domain = ((Choice.Placed) choice).domain();
            revision.hosts.add(host);
        }
        List<Host> order = new ArrayList<>(revision.hosts);
        Collections.shuffle(order, random);
        order.sort(Comparator.<Host, Boolean>comparing(host -> !host.deleting)
                .thenComparing(host -> host.annotations.isEmpty())
                .thenComparing(Host::available));
        order.stream().limit(Math.max(0, order.size() - revision.replicas)).forEach(host -> host.deleting = true);
    }

    private Host host(Machine machine) {
        return pools.stream()
                .flatMap(pool -> pool.hosts().stream())
                .filter(host -> host.name.equals(machine.uid()))
                .findFirst()
                .orElseThrow();
    }

    private PlacementConstraints constraints() {
        return Values.constraints(cluster, policy, List.copyOf(backOffs.values()));
    }

    private List<Machine> machines() {
        List<Machine> machines = new ArrayList<>();
        for (Pool pool : pools) {
            pool.revisions.forEach(
                    revision -> revision.hosts.forEach(host -> machines.add(machine(pool, revision, host))));
        }
        return machines;
    }

    private static Machine machine(Pool pool, Revision revision, Host host) {
        return new Machine(
                CLUSTER.sibling(host.name),
                host.name,
                CLUSTER.name(),
                host.domain,
                Machine.Role.WORKER,
                pool.name,
                Optional.of(new Owner("MachineSet", revision.name, revision.name)),
                "",
                host.created,
                host.deleting,
                !revision.equals(pool.current()),
                host.joined,
                host.joined,
                host.sick,
                new MachineHealth(
                        host.joined ? host.name : "",
                        false,
                        false,
                        new NodeStatus(host.node(), Instant.EPOCH),
                        Optional.empty(),
                        Optional.empty(),
                        ""),
                host.annotations,
                host.domain,
                false);
    }

    private static MachineSet set(Pool pool, Revision revision) {
        return new MachineSet(
                CLUSTER.sibling(revision.name),
                revision.name,
                revision.generation,
                CLUSTER.name(),
                Optional.of(new Owner("MachineDeployment", pool.name, pool.name)),
                false,
                false,
                true,
                revision.replicas,
                (int) revision.hosts.stream().filter(Host::available).count(),
                false,
                true,
                false,
                false,
                machine(pool, revision, new Host()),
                Optional.empty(),
                0,
                "");
    }

    private static MachineDeployment deployment(Pool pool) {
        return new MachineDeployment(
                CLUSTER.sibling(pool.name),
                pool.name,
                CLUSTER.name(),
                false,
                false,
                true,
                pool.replicas,
                pool.hosts().size(),
                pool.current().hosts.size(),
                (int) pool.hosts().stream().filter(Host::available).count(),
                Optional.empty(),
                "",
                Optional.empty(),
                false,
                Instant.EPOCH);
    }
}
