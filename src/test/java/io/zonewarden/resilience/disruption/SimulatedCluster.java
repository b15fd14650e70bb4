package io.zonewarden.resilience.disruption;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Machines;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Cluster API and a cloud in miniature, for one Cluster with one pool. As the real one does, a MachineSet counts Machines
 * that are being deleted, and scales down blind to domains.
 */
final class SimulatedCluster {
    static final Key KEY = new Key("default", "prod");
    static final Duration TICK = Duration.ofSeconds(20);

    enum Zone {
        OK,
        FULL,
        DOWN,
        DARK
    }

    final FakeClock clock = new FakeClock();
    final List<SimulatedMachine> machines = new ArrayList<>();
    final Map<String, Zone> zones = new TreeMap<>(Map.of("a", Zone.OK, "b", Zone.OK, "c", Zone.OK));
    final Map<String, JsonNode> records = new HashMap<>();
    final ObjectNode cluster = Capi.LATEST.cluster(KEY, "a", "b", "c");
    final ObjectNode template = Capi.LATEST.worker(KEY, "", "md");

    /** Replicas by MachineSet, the current one last. */
    final Map<String, Integer> sets = new LinkedHashMap<>();

    int replicas;
    boolean healthCheck;
    boolean remediates = true;
    boolean preflightBlocks;
    boolean brokenTemplate;
    boolean nodesUnseen;
    Consumer<SimulatedMachine> beforeScaleDown = machine -> {};

    private final Random random;
    private PlacementPolicy policy = PlacementPolicy.NONE;
    private String uids = "first-";
    private int serial;

    SimulatedCluster(Random random, int replicas) {
        this.random = random;
        this.replicas = replicas;
        cluster.withObject("/metadata").put("uid", uids + KEY.name());
        rollOut();
        zones.keySet().forEach(zone -> launch(Capi.in(zone, Capi.LATEST.controlPlane(KEY, "cp-" + zone, ""))));
    }

    void policy(String spec) {
        policy = PlacementPolicy.of(yaml("spec: %s", spec));
    }

    void rollOut() {
        sets.put("set" + serial++, 0);
    }

    /** As {@code clusterctl move} does: every UID and creation time changes, and our records stay behind. */
    void move() {
        uids = "moved" + serial++ + "-";
        records.clear();
        cluster.withObject("/metadata").put("uid", uids + KEY.name());
        for (SimulatedMachine machine : machines) {
            String name = machine.name();
            machine.edit("/metadata")
                    .put("uid", uids + name)
                    .put("creationTimestamp", clock.instant().toString())
                    .path("ownerReferences")
                    .forEach(owner -> ((ObjectNode) owner).put("uid", uids + Json.text(owner, "name")));
        }
    }

    List<SimulatedMachine> workers() {
        return machines.stream()
                .filter(machine -> !machine.view().controlPlane())
                .toList();
    }

    long ready() {
        return workers().stream().filter(SimulatedMachine::ready).count();
    }

    String spread(Predicate<SimulatedMachine> counted) {
        return Machines.spread(
                workers().stream().filter(counted).map(SimulatedMachine::view).toList());
    }

    /** Every controller and Machine gets a chance to take a step, and may miss it. */
    void tick() {
        clock.advance(TICK);
        machines.removeIf(
                machine -> machine.deleting() && zones.get(machine.zone()) != Zone.DARK && random.nextBoolean());
        machines.forEach(this::live);
        deploy();
        List.copyOf(sets.keySet()).stream().filter(set -> random.nextInt(5) > 0).forEach(this::replicate);
        String current = current();
        sets.entrySet()
                .removeIf(set -> !set.getKey().equals(current)
                        && set.getValue() == 0
                        && members(set.getKey()).isEmpty());
    }

    ClusterState snapshot() {
        List<MachineSet> views = sets.keySet().stream().map(this::view).toList();
        MachineDeployment deployment = new MachineDeployment(
                KEY.sibling("md"),
                uids + "md",
                KEY.name(),
                false,
                false,
                true,
                replicas,
                sets.keySet().stream().mapToInt(set -> members(set).size()).sum(),
                members(current()).size(),
                views.stream().mapToInt(MachineSet::available).sum(),
                Optional.empty(),
                "",
                Optional.empty(),
                false,
                Instant.EPOCH);
        return new ClusterState(
                new ClusterContext(Cluster.of(cluster), policy, Mode.ASSIGN, Map.copyOf(records), clock.instant()),
                machines.stream().map(SimulatedMachine::view).toList(),
                views,
                List.of(deployment));
    }

    private MachineSet view(String set) {
        return new MachineSet(
                KEY.sibling(set),
                uids + set,
                1,
                KEY.name(),
                Optional.of(new Owner("MachineDeployment", "md", uids + "md")),
                false,
                false,
                true,
                sets.get(set),
                (int) members(set).stream().filter(SimulatedMachine::ready).count(),
                false,
                true,
                false,
                false,
                Machine.of(template),
                Optional.empty(),
                Long.parseLong(set.substring(3)),
                preflightBlocks ? "blocked because the control plane is upgrading" : "");
    }

    private String current() {
        return List.copyOf(sets.keySet()).get(sets.size() - 1);
    }

    private List<SimulatedMachine> members(String set) {
        return machines.stream().filter(machine -> machine.isIn(set)).toList();
    }

    private void live(SimulatedMachine machine) {
        Instant now = clock.instant();
        Zone zone = zones.get(machine.zone());
        if (!machine.hasNode() && !machine.deleting() && zone == Zone.OK && !brokenTemplate && random.nextBoolean()) {
            machine.edit("/status/nodeRef").put("name", machine.name());
        }
        if (machine.hasNode()) {
            boolean up = (zone == Zone.OK || zone == Zone.FULL) && !machine.object.has("terminated");
            machine.set(
                    "NodeReady", up && !nodesUnseen ? "True" : "Unknown", nodesUnseen ? "ConnectionDown" : "Node", now);
        }
        if (healthCheck
                && !nodesUnseen
                && machine.object.at("/metadata/labels").has(Detachment.TOPOLOGY_POOL)
                && !machine.has(Names.SKIP_REMEDIATION)) {
            Instant deadline = machine.hasNode()
                    ? machine.view().health().node().since().plusSeconds(300)
                    : machine.view().created().plusSeconds(900);
            boolean failed = !machine.status("NodeReady").equals("True") && now.isAfter(deadline);
            machine.set("HealthCheckSucceeded", failed ? "False" : "True", "", now);
        }
    }

    /** A rolling update with a surge of one. */
    private void deploy() {
        String current = current();
        int total = sets.values().stream().mapToInt(Integer::intValue).sum();
        sets.put(current, Math.min(replicas, sets.get(current) + Math.max(0, replicas + 1 - total)));
        long spare = sets.keySet().stream().mapToLong(this::staysReady).sum() - replicas;
        for (String old : List.copyOf(sets.keySet()).subList(0, sets.size() - 1)) {
            long taken = Math.max(0, Math.min(spare, staysReady(old)));
            spare -= taken;
            sets.put(old, (int) (staysReady(old) - taken));
        }
    }

    private long staysReady(String set) {
        return Math.min(
                sets.get(set),
                members(set).stream().filter(SimulatedMachine::ready).count());
    }

    private void replicate(String set) {
        members(set).stream()
                .filter(machine ->
                        remediates && machine.status("HealthCheckSucceeded").equals("False"))
                .forEach(machine -> machine.delete(clock.instant()));
        while (members(set).size() < sets.get(set) && !preflightBlocks) {
            ObjectNode machine = Capi.LATEST.ownedBy("MachineSet", set, uids + set, template.deepCopy());
            machine.withObject("/metadata")
                    .put("name", "m" + serial++)
                    .withObject("/labels")
                    .put(Names.TEMPLATE_HASH, set)
                    .put(Detachment.TOPOLOGY_POOL, "md");
            ClusterState snapshot = snapshot();
            if (!(new PlacementRule(
                                    PlacementConstraints.of(snapshot),
                                    SpreadGroup.of(Machine.of(machine)),
                                    List.of(MachineCounts.of(snapshot.machines())),
                                    clock.instant())
                            .choose()
                    instanceof Choice.Placed placed)) {
                break;
            }
            machine.withObject("/metadata/annotations").put(Reservation.ANNOTATION, "ours");
            launch(Capi.in(placed.domain(), machine));
        }
        List<SimulatedMachine> order = new ArrayList<>(members(set));
        Collections.shuffle(order, random);
        order.sort(Comparator.<SimulatedMachine, Boolean>comparing(machine -> !machine.deleting())
                .thenComparing(machine -> !machine.has(Names.DELETE_MACHINE))
                .thenComparing(SimulatedMachine::hasNode));
        for (SimulatedMachine victim : order.subList(0, Math.max(0, order.size() - sets.get(set)))) {
            beforeScaleDown.accept(victim);
            victim.delete(clock.instant());
        }
    }

    private void launch(ObjectNode machine) {
        machine.withObject("/metadata")
                .put("uid", uids + Key.of(machine).name())
                .put("creationTimestamp", clock.instant().toString());
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        machines.add(new SimulatedMachine(machine));
    }
}
