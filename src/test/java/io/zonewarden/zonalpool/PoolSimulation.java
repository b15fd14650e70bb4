package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.health.DomainHealth;
import io.zonewarden.testing.Capi;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A pool of Machines over a model of Cluster API, whose controllers each act at their own pace. Nothing of the pool's
 * outlives a pass but its status, so every pass is also a restart.
 */
final class PoolSimulation {
    private static final Key CLUSTER = new Key("default", "prod");
    private static final ObjectNode MACHINE = Capi.LATEST.machine(CLUSTER, "m");
    private static final ObjectNode SET = Capi.LATEST.scalable("MachineSet", CLUSTER, "s", 0);
    private static final Duration TICK = Duration.ofSeconds(10);

    final ObjectNode pool = ZonalPools.ofMachines("p", "clusterName: prod, replicas: 6");
    /** Where new Machines never boot. */
    final Set<String> full = new HashSet<>();

    List<String> published = List.of("a", "b", "c");
    Mode mode = Mode.ASSIGN;
    boolean nodesUnseen;
    int otherMoves;
    int created;
    /** The fewest working Machines that the deletion of one has left. */
    int lowestAfterDeletion = Integer.MAX_VALUE;

    private final Map<String, Zone> zones = new TreeMap<>();
    private final Map<String, Instant> down = new HashMap<>();
    private final Map<String, Instant> back = new HashMap<>();
    private final Random random;
    private PlacementPolicy policy = PlacementPolicy.NONE;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private List<Blocker> blockers = List.of();

    /** A child, its one MachineSet, and their Machines. */
    private static final class Zone {
        private final List<Instance> machines = new ArrayList<>();
        private ObjectNode child;
        private int setWants;
        private int setSaw;
        private int setAvailable;
    }

    private static final class Instance {
        private String name;
        private Instant created;
        private Instant booted;
        private boolean deleting;
        private boolean stays;
    }

    PoolSimulation(long seed) {
        random = new Random(seed);
        pool.withObject("/metadata").put("namespace", CLUSTER.namespace());
        run(Duration.ofMinutes(10));
    }

    void policy(String spec) {
        policy = PlacementPolicy.of(yaml("{spec: %s}", spec));
    }

    void fail(String domain) {
        down.putIfAbsent(domain, now);
    }

    void recover(String domain) {
        if (down.remove(domain) != null) {
            back.put(domain, now);
        }
    }

    void askToStay(String domain) {
        zones.get(domain).machines.get(0).stays = true;
    }

    void scale(int replicas) {
        pool.withObject("/spec").put("replicas", replicas);
    }

    /** Returns the children's replicas afterwards, as "2/2/2". */
    String run(Duration time) {
        for (Instant end = now.plus(time); now.isBefore(end); now = now.plus(TICK)) {
            reconcile();
            zones.forEach(this::advance);
        }
        return zones.values().stream()
                .map(zone -> String.valueOf(new Child(zone.child).desired()))
                .collect(Collectors.joining("/"));
    }

    long deleting() {
        return zones.values().stream()
                .flatMap(zone -> zone.machines.stream())
                .filter(machine -> machine.deleting)
                .count();
    }

    List<String> machinesIn(String domain) {
        return zones.get(domain).machines.stream().map(machine -> machine.name).toList();
    }

    /** Each as "Reason: message". */
    String says() {
        return blockers.stream()
                .map(blocker -> blocker.reason() + ": " + blocker.message())
                .collect(Collectors.joining("\n"));
    }

    private void reconcile() {
        Dump dump = new Dump(warning -> {
            throw new AssertionError(warning);
        });
        dump.add(Capi.LATEST.cluster(CLUSTER, "a"), "");
        List<Child> children = new ArrayList<>();
        zones.forEach((domain, zone) -> {
            List<ObjectNode> machines = zone.machines.stream()
                    .map(machine -> object(domain, machine))
                    .toList();
            machines.forEach(machine -> dump.add(machine, ""));
            ObjectNode set = SET.deepCopy();
            set.withObject("/spec").put("replicas", zone.setWants);
            set.withObject("/metadata").put("uid", domain).put("generation", zone.setWants == zone.setSaw ? 0 : 1);
            children.add(new Child(
                    zone.child,
                    new ChildMachines(
                            List.of(MachineSet.of(set)),
                            machines.stream().map(Machine::of).toList())));
        });
        DomainHealth health = DomainHealth.of(dump.states(mode, now).get(0));
        PoolContext context = new PoolContext(
                published, "", policy, mode, Optional.of(health), Set.of(), otherMoves, Duration.ofHours(1), now);
        DomainStates states = new DomainStates(new ZonalPool(pool), context, children);
        PoolPlan plan = PoolPlan.carryOut(new ZonalPool(pool), states, children, this::write);
        if (ChildDeletion.next(plan, Set.of()) instanceof ChildDeletion.Retire retire) {
            zones.remove(retire.child().domain());
            lowestAfterDeletion = Math.min(lowestAfterDeletion, working());
        }
        blockers = Stream.concat(states.notices().stream(), plan.holds()).toList();
        pool.set("status", PoolStatus.of(plan, blockers, now));
    }

    private DomainShare write(DomainShare share) {
        if (share.inSync()) {
            return share;
        }
        Zone zone = zones.computeIfAbsent(share.domain().name(), name -> new Zone());
        zone.child = ZonalPools.stored(share.heldBack().isPresent() ? zone.child : share.manifest(), share, zone.child);
        return share.heldBack().isPresent()
                ? share.scaledTo(new Child(zone.child))
                : share.syncedTo(new Child(zone.child));
    }

    private void advance(String domain, Zone zone) {
        if (random.nextBoolean()) {
            zone.setWants = new Child(zone.child).desired();
            zone.child = zone.child.deepCopy();
            zone.child.set(
                    "status", ZonalPools.status(zone.child, zone.setAvailable).put("replicas", zone.machines.size()));
        }
        if (random.nextBoolean()) {
            scaleSet(domain, zone);
        }
        if (!down.containsKey(domain)) {
            zone.machines.removeIf(machine -> machine.deleting && random.nextInt(3) == 0);
            zone.machines.stream()
                    .filter(machine -> machine.booted == null && !full.contains(domain) && random.nextInt(3) == 0)
                    .forEach(machine -> machine.booted = now);
        }
    }

    /** Like a MachineSet, it counts Machines that are being deleted, and its status tells of the time before it acted. */
    private void scaleSet(String domain, Zone zone) {
        zone.setSaw = zone.setWants;
        zone.setAvailable = nodesUnseen
                ? 0
                : (int) zone.machines.stream().filter(works(domain)).count();
        while (zone.machines.size() < zone.setWants) {
            Instance machine = new Instance();
            machine.name = domain + ++created;
            machine.created = now;
            zone.machines.add(machine);
        }
        List<Instance> order = new ArrayList<>(zone.machines);
        Collections.shuffle(order, random);
        order.sort(Comparator.comparing((Instance machine) -> !machine.deleting)
                .thenComparing(machine -> machine.booted != null));
        for (Instance victim : order.subList(0, order.size() - zone.setWants)) {
            boolean worked = works(domain).test(victim);
            victim.deleting = true;
            lowestAfterDeletion = worked ? Math.min(lowestAfterDeletion, working()) : lowestAfterDeletion;
        }
    }

    private int working() {
        return (int) zones.entrySet().stream()
                .flatMap(zone -> zone.getValue().machines.stream().filter(works(zone.getKey())))
                .count();
    }

    private Predicate<Instance> works(String domain) {
        return machine -> machine.booted != null && !machine.deleting && !down.containsKey(domain);
    }

    private ObjectNode object(String domain, Instance instance) {
        ObjectNode machine = Capi.LATEST.ownedBy("MachineSet", domain, domain, Capi.in(domain, MACHINE.deepCopy()));
        ObjectNode metadata = machine.withObject("/metadata")
                .put("name", instance.name)
                .put("creationTimestamp", instance.created.toString());
        if (instance.deleting) {
            metadata.put("deletionTimestamp", now.toString());
        }
        if (instance.stays) {
            metadata.withObjectProperty("annotations").put("zonewarden.io/stay", "");
        }
        if (instance.booted != null) {
            Instant up = Collections.max(List.of(instance.booted, back.getOrDefault(domain, Instant.EPOCH)));
            machine.withObject("/status/nodeRef").put("name", instance.name);
            machine.withArray("/status/conditions")
                    .addObject()
                    .put("type", "NodeReady")
                    .put("status", nodesUnseen || down.containsKey(domain) ? "Unknown" : "True")
                    .put("reason", nodesUnseen ? "ConnectionDown" : "Node")
                    .put("lastTransitionTime", down.getOrDefault(domain, up).toString());
        }
        return machine;
    }
}
