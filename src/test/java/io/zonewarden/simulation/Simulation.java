package io.zonewarden.simulation;

import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.simulation.MachineWrite.Verb;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The real service on a {@link SimulatedCluster}. Every write to a Machine is checked against the promises, on the
 * model's own counts.
 */
public final class Simulation {
    private static final List<String> MARKS = List.of(
            Marks.DETACHED,
            Names.SKIP_REMEDIATION,
            Names.DELETE_MACHINE,
            Marks.HELD,
            Marks.HOLD_EXPIRED,
            Marks.RECHECK,
            Marks.MOVE_FAILED);

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    public final SimulatedCluster world;
    public final Random random;
    public final List<MachineWrite> writes = new ArrayList<>();

    /** The Events, each as "Reason: message". */
    public final Set<String> said = new LinkedHashSet<>();

    /** The kinds whose watch passes nothing on, by their plurals. */
    public final Set<String> stalled = new HashSet<>();

    /** One in so many writes to a Machine is the service's last. 0 for none. */
    public int crashesOneIn;

    /** One in so many times a watch is late. 0 for never. */
    public int lagsOneIn;

    /** Checks each deletion by the service. */
    public Consumer<SimulatedMachine> beforeDeletion;

    /** Runs in each tick, before the service acts. */
    public Runnable afterClusterApi = () -> {};

    private final long seed;
    private final Promises promises;
    private final Environment environment;
    private final Set<String> markedSinceDisturbance = new HashSet<>();
    private Optional<SimulatedWorkloads> workloads = Optional.empty();
    private SimulatedService service;
    private boolean reconciling;

    /** A settled pool named md, over the domains a, b and c. */
    public Simulation(long seed, int replicas) {
        this(seed, List.of("a", "b", "c"), Map.of());
        world.addPool("md", replicas);
        settle();
    }

    /** With no pool yet. */
    public Simulation(long seed, List<String> domains, Map<String, String> variables) {
        this.seed = seed;
        Map<String, String> all =
                new HashMap<>(Map.of("ZONEWARDEN_PLACEMENT_MODE", "Assign", "ZONEWARDEN_ZONAL_POOLS", "true"));
        all.putAll(variables);
        environment = new Environment(all);
        // Neighbouring seeds give Random nearly the same first values.
        random = new Random(new SplittableRandom(seed).nextLong());
        world = new SimulatedCluster(random, domains);
        promises = new Promises(world, () -> "history " + seed + ": " + String.join("\n", said));
        beforeDeletion = promises::requireSpare;
        world.beforeScaleDown = victim -> {
            if (markedSinceDisturbance.contains(victim.name())) {
                promises.requireSpare(victim);
            }
        };
        ObjectNode registration = Json.object()
                .put("apiVersion", "admissionregistration.k8s.io/v1")
                .put("kind", "MutatingWebhookConfiguration");
        registration.putObject("metadata").put("name", "zonewarden");
        registration.putArray("webhooks").addObject().putObject("clientConfig").put("url", "/mutate/machines");
        world.server.add(registration);
        world.server.admission.add(this::check);
        restart();
    }

    public Simulation policy(String spec) {
        ObjectNode policy = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: default, name: prod}, spec: %s}",
                spec);
        world.server.add(policy);
        return this;
    }

    /** Gives the Cluster a workload cluster that runs these. */
    public SimulatedWorkloads runApps(ObjectNode... apps) {
        SimulatedWorkloads added = new SimulatedWorkloads(world, this::mayCrash);
        Stream.of(apps).forEach(added.server::add);
        workloads = Optional.of(added);
        restart();
        settle();
        return added;
    }

    public Simulation withoutPolicy() {
        world.server.all("placementpolicies").forEach(world.server::remove);
        return this;
    }

    /** Oldest first. */
    public List<Outage> outages() {
        return world.server.all("outages").stream()
                .map(stored -> OutageFormat.read(stored.json))
                .toList();
    }

    /** As {@code outages end} does. */
    public Simulation end(Outage outage) {
        world.server
                .find("outages", outage.key())
                .orElseThrow()
                .edit("/metadata/annotations")
                .put(Outage.END, "now");
        return this;
    }

    /** Those for which an Event has given the command. */
    public void endOutagesAsAdvised() {
        outages().stream()
                .filter(outage -> outage.isOut()
                        && said.stream().anyMatch(text -> text.contains("outages end prod " + outage.domain())))
                .forEach(this::end);
    }

    public Simulation behind(boolean behind) {
        service.manager.behind = behind;
        return this;
    }

    public Simulation zone(String name, SimulatedCluster.Zone state) {
        world.zones.put(name, state);
        return disturbed();
    }

    public StoredObject pool() {
        return world.pools().get(0);
    }

    public Simulation scale(int replicas) {
        pool().edit("/spec").put("replicas", replicas);
        return disturbed();
    }

    public Simulation rollOut() {
        world.rollOut(pool());
        return disturbed();
    }

    /** To another management cluster. */
    public Simulation move() {
        world.move();
        restart();
        return this;
    }

    /** A mark that was right when it was written may not be after this. */
    public Simulation disturbed() {
        markedSinceDisturbance.clear();
        return this;
    }

    public Simulation run(int minutes) {
        return run(Duration.ofMinutes(minutes));
    }

    public Simulation run(Duration time) {
        for (Instant end = world.clock.instant().plus(time);
                world.clock.instant().isBefore(end); ) {
            tick();
        }
        return this;
    }

    public void tick() {
        world.tick();
        workloads.ifPresent(SimulatedWorkloads::tick);
        afterClusterApi.run();
        reconcile();
        if (lagsOneIn > 0) {
            promises.allowForLateWatch();
        }
    }

    /** The service does all that is due now, while Cluster API does nothing. */
    public void reconcile() {
        reconciling = true;
        try {
            service.manager.run();
        } catch (Crash crash) {
            restart();
        } finally {
            reconciling = false;
        }
    }

    /** Runs until every pool is whole and no mark of ours is left. */
    public Simulation settle() {
        return settle(() -> true);
    }

    public Simulation settle(BooleanSupplier also) {
        for (int ticks = 0, quiet = 0; quiet < 3; ticks++) {
            assertThat(ticks)
                    .as(() -> "history " + seed + " never ends clean: " + world.machines() + outages() + said)
                    .isLessThan(2_000);
            int before = writes.size();
            tick();
            world.machines().stream().filter(this::isLeftToTheOperator).forEach(world.server::beginDeletion);
            boolean clean = writes.size() == before
                    && world.machines().stream().noneMatch(Simulation::isMarked)
                    && world.pools().stream().allMatch(world::isWhole)
                    && workloads.map(SimulatedWorkloads::isClean).orElse(true);
            quiet = clean && also.getAsBoolean() ? quiet + 1 : 0;
        }
        return this;
    }

    public static boolean isMarked(SimulatedMachine machine) {
        return machine.view().detached() || MARKS.stream().anyMatch(machine::has);
    }

    /** As a command would read it. */
    public ClusterState state() {
        return LiveClusters.forCommand(world.server, service.manager.namespace())
                .read(SimulatedCluster.KEY)
                .map(state ->
                        state.with(state.context().supposing(state.cluster(), state.policy(), world.clock.instant())))
                .orElseThrow();
    }

    public LiveClusters live() {
        return service.live;
    }

    public MeterRegistry metrics() {
        return service.registry;
    }

    public List<SimulatedMachine> workersIn(String zone) {
        return world.workers().stream()
                .filter(worker -> worker.zone().equals(zone))
                .sorted(Comparator.comparing(SimulatedMachine::name))
                .toList();
    }

    public List<String> names() {
        return world.workers().stream().map(SimulatedMachine::name).toList();
    }

    public List<Verb> verbs() {
        return writes.stream().map(MachineWrite::verb).toList();
    }

    public String ready() {
        return world.spread(SimulatedMachine::ready);
    }

    public String detached() {
        return world.spread(machine -> machine.view().detached());
    }

    public void restart() {
        service = new SimulatedService(
                world.server,
                world.clock,
                environment,
                plural -> !stalled.contains(plural) && !oneIn(lagsOneIn),
                workloads.map(found -> found.server));
        world.webhooks = service;
    }

    private void mayCrash() {
        if (reconciling && oneIn(crashesOneIn)) {
            throw new Crash();
        }
    }

    private boolean oneIn(int odds) {
        return odds > 0 && random.nextInt(odds) == 0;
    }

    /** Its policy has gone, so we may not delete it, and an Event has said so. */
    private boolean isLeftToTheOperator(SimulatedMachine machine) {
        return machine.view().detached()
                && said.stream()
                        .anyMatch(text -> text.matches("RemovalRefused: .*no policy.*\\b" + machine.name() + "\\b.*"));
    }

    private void check(FakeApiServer.Write write) {
        if (write.plural().equals("events")) {
            said.add(Json.text(write.after(), "reason") + ": " + Json.text(write.after(), "message"));
        }
        if (write.plural().equals("outages")
                && write.target() == null
                && world.server.find("outages", Key.of(write.after())).isEmpty()) {
            promises.requireNoOpenOutage(Json.text(write.after().at("/spec/domain")));
        }
        if (!(write.target() instanceof SimulatedMachine machine)) {
            return;
        }
        mayCrash();
        Machine before = machine.view();
        Machine after = write.after() == null ? before : Machine.of(write.after());
        Verb verb = write.after() == null ? Verb.DELETE : Verb.of(before, after);
        writes.add(new MachineWrite(verb, before));
        assertThat(before.controlPlane()
                        && (verb != Verb.ANNOTATE
                                || !after.owner().equals(before.owner())
                                || Holds.since(after).isPresent()))
                .as("history %d: %s of %s", seed, verb, machine.name())
                .isFalse();
        if (verb == Verb.GIVE_BACK
                && Detachment.of(before)
                        .filter(mark -> mark.cause().keepsOriginal())
                        .isPresent()) {
            workloads.ifPresent(found -> found.requireRestored(machine));
        }
        switch (verb) {
            case DELETE -> {
                assertThat(before.health().hasNode()
                                && Detachment.of(before)
                                        .filter(mark -> mark.cause().keepsOriginal())
                                        .isPresent()
                                && state().context().shifted().contains(before.zone()))
                        .as("history %d deletes an original in a shift", seed)
                        .isFalse();
                beforeDeletion.accept(machine);
                promises.requireReason(
                        machine,
                        workloads
                                .filter(found -> found.hasHadStatefulPodOn(machine))
                                .isPresent());
            }
            case DETACH -> promises.requireBudget();
            case GIVE_BACK ->
                assertThat(Json.stringMap(write.after().at("/metadata/labels")))
                        .containsEntry(
                                Names.TEMPLATE_HASH, after.owner().orElseThrow().name())
                        .containsKey(SimulatedCluster.TOPOLOGY_POOL);
            default ->
                assertThat(write.after())
                        .as("history %d repeats a write", seed)
                        .matches(written -> !reconciling || !written.equals(machine.json));
        }
        // One that comes up between its mark and its deletion was never counted on.
        if (after.markedForDeletion() && !after.markedByUs() && machine.ready()) {
            markedSinceDisturbance.add(machine.name());
        }
    }
}
