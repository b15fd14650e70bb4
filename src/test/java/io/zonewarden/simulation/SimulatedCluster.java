package io.zonewarden.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import java.time.Duration;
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
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Cluster API and a cloud in miniature, for one Cluster with any number of pools. Each controller acts at its own pace.
 * As the real one does, a MachineSet counts Machines that are being deleted, and scales down blind to domains.
 */
public final class SimulatedCluster {
    public static final Key KEY = new Key("default", "prod");
    public static final Duration TICK = Duration.ofSeconds(20);

    /** Health checks select by it. */
    public static final String TOPOLOGY_POOL = "topology.cluster.x-k8s.io/deployment-name";

    /** When FULL, new Machines never boot. When DOWN, its Nodes are unreachable too. When DARK, deletions also hang. When GONE, its Nodes are deleted. */
    public enum Zone {
        OK,
        FULL,
        DOWN,
        DARK,
        GONE
    }

    interface Webhooks {
        /** Empty when it is denied. */
        Optional<ObjectNode> createMachine(ObjectNode machine);

        void scaleDown(StoredObject set, int replicas);
    }

    public final FakeClock clock = new FakeClock();
    public final FakeApiServer server = new FakeApiServer(clock);
    public final StoredObject cluster;
    public final Map<String, Zone> zones = new HashMap<>();
    public boolean healthCheck;
    public Duration healthCheckTimeout = Duration.ofMinutes(5);
    public boolean remediates = true;
    public boolean preflightBlocks;
    public boolean nodesUnseen;

    /** Cluster API's controllers do nothing, so every status stays as it is. */
    public boolean frozen;

    /** So many of the next Machines are created without us, and so in {@link #defaultZone}. */
    public int missedWebhooks;

    public String defaultZone = "b";

    /** The pools whose new Machines never boot. */
    public final Set<String> brokenTemplates = new HashSet<>();

    public Consumer<SimulatedMachine> beforeScaleDown = machine -> {};
    public int created;
    public int denied;
    Webhooks webhooks;

    private final Random random;
    private final MachineControllers machineControllers;
    private int serial;

    SimulatedCluster(Random random, List<String> domains) {
        this.random = random;
        machineControllers = new MachineControllers(this, random);
        cluster = server.add(Capi.LATEST.cluster(KEY, domains.toArray(String[]::new)));
        domains.stream()
                .limit(3)
                .forEach(zone -> launch(Capi.in(zone, Capi.LATEST.controlPlane(KEY, "cp-" + zone, ""))));
    }

    public StoredObject addPool(String name, int replicas) {
        return server.add(Capi.LATEST.scalable("MachineDeployment", KEY, name, replicas));
    }

    public List<StoredObject> pools() {
        return server.all("machinedeployments");
    }

    public StoredObject pool(String name) {
        return server.find("machinedeployments", KEY.sibling(name)).orElseThrow();
    }

    public void rollOut(StoredObject pool) {
        pool.edit("/spec/template/spec").put("version", "v1.34." + ++serial);
    }

    public void publish(List<String> domains) {
        cluster.edit("/status").set("failureDomains", Capi.LATEST.domains(domains.toArray(String[]::new)));
    }

    public List<StoredObject> sets() {
        return server.all("machinesets");
    }

    public List<SimulatedMachine> machines() {
        return server.all("machines").stream().map(SimulatedMachine.class::cast).toList();
    }

    public List<SimulatedMachine> workers() {
        return machines().stream()
                .filter(machine -> !machine.view().controlPlane())
                .toList();
    }

    public List<SimulatedMachine> workersOf(StoredObject pool) {
        return machines().stream()
                .filter(machine -> machine.view().deployment().equals(pool.name()))
                .toList();
    }

    /** In a, b and c: "3/3/3". */
    public String spread(Predicate<SimulatedMachine> counted) {
        return Machines.spread(
                workers().stream().filter(counted).map(SimulatedMachine::view).toList());
    }

    public long ready() {
        return workers().stream().filter(SimulatedMachine::ready).count();
    }

    /** It has just its replicas, all Ready and of one MachineSet, and its status says so. */
    public boolean isWhole(StoredObject pool) {
        List<StoredObject> sets = setsOf(pool);
        List<SimulatedMachine> workers = workersOf(pool);
        return sets.size() == 1
                && sets.get(0).replicas() == pool.replicas()
                && sets.get(0).json.at("/status/observedGeneration").asLong()
                        == sets.get(0).generation()
                && workers.size() == pool.replicas()
                && workers.stream().allMatch(SimulatedMachine::ready)
                && statusOf(pool).equals(pool.json.path("status"))
                && pool.json.at("/status/availableReplicas").asInt() == pool.replicas();
    }

    /** In truth, whatever Cluster API can see. */
    public boolean nodeIsUp(SimulatedMachine machine) {
        return machineControllers.nodeIsUp(machine);
    }

    /** As {@code clusterctl move} does: every UID and creation time changes, and our records stay behind. */
    void move() {
        server.all("configmaps").forEach(server::remove);
        for (String plural : List.of("clusters", "machinedeployments", "machinesets", "machines", "outages")) {
            for (StoredObject object : server.all(plural)) {
                object.edit("/metadata")
                        .put("uid", object.uid() + "m")
                        .put("creationTimestamp", clock.instant().toString())
                        .path("ownerReferences")
                        .forEach(owner -> ((ObjectNode) owner).put("uid", Json.text(owner, "uid") + "m"));
            }
        }
    }

    /** Every controller and Machine gets a chance to take a step, and may miss it. */
    void tick() {
        clock.advance(TICK);
        machines().forEach(machineControllers::followNode);
        if (!frozen && !cluster.json.at("/spec/paused").asBoolean()) {
            machineControllers.publish();
            machines().forEach(machineControllers::reconcile);
            pools().forEach(this::reconcile);
        }
    }

    /** Lets one pool's controllers and Machines work until it is whole or gone. No time passes. */
    public void catchUp(StoredObject pool) {
        for (int step = 0; step < 200 && pools().contains(pool) && (pool.deleting() || !isWhole(pool)); step++) {
            workersOf(pool).forEach(machineControllers::reconcile);
            reconcile(pool);
        }
    }

    private void reconcile(StoredObject pool) {
        if (pool.deleting()) {
            tearDown(pool);
            return;
        }
        if (random.nextInt(5) > 0) {
            deploy(pool);
        }
        for (StoredObject set : setsOf(pool)) {
            if (random.nextInt(5) > 0) {
                replicate(pool, set);
            }
        }
    }

    private void tearDown(StoredObject pool) {
        workersOf(pool).forEach(server::beginDeletion);
        if (workersOf(pool).isEmpty()) {
            setsOf(pool).forEach(server::remove);
            server.remove(pool);
        }
    }

    /** A rolling update. A new version makes a new MachineSet, and any other change reaches the current one in place. */
    private void deploy(StoredObject pool) {
        JsonNode template = pool.json.path("spec").path("template");
        List<StoredObject> old = new ArrayList<>(setsOf(pool));
        StoredObject current =
                old.isEmpty() || !versionOf(old.get(old.size() - 1)).equals(versionOf(pool))
                        ? addSet(pool)
                        : old.remove(old.size() - 1);
        if (!template.equals(current.json.path("spec").path("template"))) {
            current.edit("/spec").set("template", template.deepCopy());
        }
        JsonNode limits = pool.json.at("/spec/rollout/strategy/rollingUpdate");
        int total = current.replicas()
                + old.stream().mapToInt(StoredObject::replicas).sum();
        int room = Math.max(0, pool.replicas() + limits.path("maxSurge").asInt(1) - total);
        scale(current, Math.min(pool.replicas(), current.replicas() + room));
        int spare = staysReady(current)
                + old.stream().mapToInt(this::staysReady).sum()
                - pool.replicas()
                + limits.path("maxUnavailable").asInt();
        for (StoredObject set : old) {
            int taken = Math.max(0, Math.min(spare, staysReady(set)));
            spare -= taken;
            scale(set, staysReady(set) - taken);
            if (set.replicas() == 0 && members(set).isEmpty()) {
                server.remove(set);
            }
        }
        pool.setStatus(statusOf(pool));
    }

    private ObjectNode statusOf(StoredObject pool) {
        List<StoredObject> sets = setsOf(pool);
        int available = sets.stream()
                .mapToInt(
                        set -> set.json.path("status").path("availableReplicas").asInt())
                .sum();
        return Json.object()
                .put("observedGeneration", pool.generation())
                .put(
                        "replicas",
                        sets.stream().mapToInt(set -> members(set).size()).sum())
                .put("upToDateReplicas", members(sets.get(sets.size() - 1)).size())
                .put("readyReplicas", available)
                .put("availableReplicas", available);
    }

    private StoredObject addSet(StoredObject pool) {
        ObjectNode set = Capi.LATEST.ownedBy(
                "MachineDeployment",
                pool.name(),
                pool.uid(),
                Capi.LATEST.scalable("MachineSet", KEY, "set" + ++serial, 0));
        set.withObject("/metadata/labels").put(Names.DEPLOYMENT_NAME, pool.name());
        return server.add(
                PoolObjects.annotate(set, "machinedeployment.clusters.x-k8s.io/revision", String.valueOf(serial)));
    }

    private void scale(StoredObject set, int replicas) {
        if (replicas < set.replicas()) {
            webhooks.scaleDown(set, replicas);
        }
        if (replicas != set.replicas()) {
            set.edit("/spec").put("replicas", replicas);
        }
    }

    /** Its status tells of the time before it acted. */
    private void replicate(StoredObject pool, StoredObject set) {
        List<SimulatedMachine> members = members(set);
        ObjectNode status = Json.object()
                .put("observedGeneration", set.generation())
                .put("availableReplicas", (int)
                        members.stream().filter(SimulatedMachine::ready).count());
        if (preflightBlocks) {
            status.putArray("conditions")
                    .addObject()
                    .put("type", "ScalingUp")
                    .put("message", "blocked because the control plane is upgrading");
        }
        set.setStatus(status);
        members.stream()
                .filter(machine ->
                        remediates && machine.status("HealthCheckSucceeded").equals("False"))
                .forEach(server::beginDeletion);
        for (int count = members.size(); count < set.replicas() && !preflightBlocks; count++) {
            if (missedWebhooks > 0) {
                missedWebhooks--;
                launch(nextMachine(pool, set));
            } else {
                webhooks.createMachine(nextMachine(pool, set)).ifPresentOrElse(this::launch, () -> denied++);
            }
        }
        if (members.size() > set.replicas()) {
            List<SimulatedMachine> order = new ArrayList<>(members);
            Collections.shuffle(order, random);
            order.sort(Comparator.comparing((SimulatedMachine machine) -> !machine.deleting())
                    .thenComparing(machine -> !machine.has(Names.DELETE_MACHINE))
                    .thenComparing(machine -> !machine.view().health().knownUnhealthy()));
            for (SimulatedMachine victim : order.subList(0, order.size() - set.replicas())) {
                beforeScaleDown.accept(victim);
                server.beginDeletion(victim);
            }
        }
    }

    private ObjectNode nextMachine(StoredObject pool, StoredObject set) {
        ObjectNode machine = set.json.at("/spec/template").deepCopy();
        machine.put("apiVersion", Capi.LATEST.version().apiVersion()).put("kind", "Machine");
        machine.withObject("/metadata")
                .put("namespace", KEY.namespace())
                .put("name", "m" + ++serial)
                .withObject("/labels")
                .put(Names.CLUSTER_NAME, KEY.name())
                .put(Names.DEPLOYMENT_NAME, pool.name())
                .put(Names.TEMPLATE_HASH, set.name())
                .put(TOPOLOGY_POOL, pool.name());
        return Capi.LATEST.ownedBy("MachineSet", set.name(), set.uid(), machine);
    }

    public void launch(ObjectNode machine) {
        machine.withObject("/spec/bootstrap").put("dataSecretName", "data");
        created += machine.at("/metadata/labels").has(Names.CONTROL_PLANE) ? 0 : 1;
        ((SimulatedMachine) server.add(machine)).defaultZone = defaultZone;
    }

    private int staysReady(StoredObject set) {
        return (int) Math.min(
                set.replicas(),
                members(set).stream().filter(SimulatedMachine::ready).count());
    }

    List<StoredObject> setsOf(StoredObject pool) {
        return sets().stream().filter(set -> set.isControlledBy(pool)).toList();
    }

    private List<SimulatedMachine> members(StoredObject set) {
        return machines().stream()
                .filter(machine -> machine.isControlledBy(set))
                .toList();
    }

    private static String versionOf(StoredObject scalable) {
        return Json.text(scalable.json.at("/spec/template/spec"), "version");
    }
}
