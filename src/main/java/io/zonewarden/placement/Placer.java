package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.ledger.ReservationQueue;
import io.zonewarden.placement.ledger.ReservationRequest;
import io.zonewarden.placement.ledger.ReservationResult;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds out whether a Machine's domain is ours to choose, and if so reservations one. */
public final class Placer {
    public enum Origin {
        /** A review from a service account, which for an owned Machine means its controller. */
        CONTROLLER,
        /** Any other review. */
        USER,
        /** We have read the Machine from the API server. */
        STORED
    }

    /**
     * A Machine to place.
     *
     * @param timeout how long the caller waits
     */
    public record Request(JsonNode object, Machine machine, Origin origin, boolean dryRun, Duration timeout) {}

    private final SecureRandom random = new SecureRandom();
    private final PlacementReader reader;
    private final ReservationQueue reservations;
    private final Mode defaultMode;
    private final Executor workers;
    private final Clock clock;

    public Placer(
            PlacementReader reader, ReservationQueue reservations, Mode defaultMode, Executor workers, Clock clock) {
        this.reader = reader;
        this.reservations = reservations;
        this.defaultMode = defaultMode;
        this.workers = workers;
        this.clock = clock;
    }

    /** Why a Machine is not ours to place, whatever its Cluster. Moves and restores create running Machines again. */
    public static Optional<String> exemption(Machine machine) {
        if (machine.hasProviderId()) {
            return Optional.of("it has a providerID, so it runs already");
        }
        return machine.role() == Machine.Role.MACHINE_POOL
                ? Optional.of("its MachinePool places it")
                : Optional.empty();
    }

    public static Optional<String> exemption(Optional<PlacementConstraints> constraints) {
        if (constraints.isEmpty()) {
            return Optional.of("its Cluster does not exist");
        }
        if (constraints.get().cluster().paused()) {
            return Optional.of("its Cluster is paused");
        }
        return constraints.get().cluster().domains().isEmpty()
                ? Optional.of("its Cluster publishes no failure domains")
                : Optional.empty();
    }

    public Mode cachedMode(Machine machine) {
        return mode(
                        machine,
                        reader.cachedConstraints(machine.cluster()),
                        () -> reader.cachedMachines(machine.cluster()))
                .mode();
    }

    public CompletableFuture<PlacementDecision> place(Request request) {
        Machine machine = request.machine();
        Optional<String> exempt = machine.domain().isEmpty() || needsSteering(machine)
                ? exemption(machine)
                : Optional.of("it names its own domain");
        if (exempt.isPresent()) {
            return leftAlone(exempt.get(), List.of());
        }
        // Lookups get the first quarter of the caller's timeout, and the ledger up to three fifths.
        Instant start = clock.instant();
        Instant lookupDeadline = start.plus(request.timeout().dividedBy(4));
        Instant ledgerDeadline = start.plus(request.timeout().multipliedBy(3).dividedBy(5));
        return CompletableFuture.completedFuture(request)
                .thenComposeAsync(waiting -> lookUpAndClaim(waiting, lookupDeadline, ledgerDeadline), workers);
    }

    private CompletableFuture<PlacementDecision> lookUpAndClaim(
            Request request, Instant lookupDeadline, Instant deadline) {
        Machine machine = request.machine();
        boolean fresh = reader.cacheIsFresh();
        Optional<PlacementConstraints> constraints = constraints(machine.cluster(), fresh, lookupDeadline);
        PoolMode poolMode = mode(machine, constraints, () -> machines(machine.cluster(), fresh, lookupDeadline));
        Mode mode = poolMode.mode();
        Optional<String> exempt = mode == Mode.OFF
                ? Optional.of("placement is Off for its pool, or the pool was there first")
                : exemption(constraints);
        if (exempt.isPresent()) {
            return leftAlone(exempt.get(), List.of());
        }
        PlacementConstraints ofPool = constraints.orElseThrow().withDomainsOf(List.of(machine), List.of());
        Optional<Reference> reference =
                Reference.infrastructureOf(request.object(), machine.key().namespace());
        Optional<JsonNode> infrastructure =
                reference.flatMap(found -> reader.infrastructure(found, until(lookupDeadline)));
        int domains = ofPool.domainsFor(machine.pool()).size();
        Optional<String> pin =
                infrastructure.flatMap(object -> reader.pins().whyPinned(reference.orElseThrow(), object, domains));
        if (pin.isPresent()) {
            return leftAlone(pin.get(), List.of("no failure domain assigned: " + pin.get()));
        }
        ReservationRequest claim = new ReservationRequest(
                Long.toUnsignedString(random.nextLong(), Character.MAX_RADIX),
                ofPool,
                SpreadGroup.of(machine),
                machine.name(),
                machine.owner()
                        .filter(owner -> request.origin() == Origin.CONTROLLER)
                        .map(Owner::uid)
                        .orElse(""),
                mode == Mode.ASSIGN && !request.dryRun(),
                request.origin() == Origin.STORED
                        || reference
                                .filter(found -> isVerified(machine, found, infrastructure))
                                .isPresent(),
                deadline);
        return reservations.submit(claim).thenApply(result -> {
            List<String> warnings = warnings(result, fresh);
            PlacementAnnotations.unpublished(machine, claim.constraints().cluster())
                    .ifPresent(warnings::add);
            return machine.domain().isEmpty()
                    ? new PlacementDecision.Decided(mode, result, poolMode.steeredFrom(), warnings)
                    : steered(machine, claim.constraints(), new PlacementDecision.Decided(mode, result, "", warnings));
        });
    }

    /** A control plane's provider asks for a domain that is unfit, the policy lets us choose again, and another is fit. */
    private boolean needsSteering(Machine machine) {
        if (!machine.controlPlane() || machine.owner().isEmpty()) {
            return false;
        }
        Optional<PlacementConstraints> cached = reader.cachedConstraints(machine.cluster());
        if (cached.isEmpty()) {
            return false;
        }
        PlacementConstraints constraints = cached.get().withDomainsOf(List.of(machine), List.of());
        Predicate<String> fit =
                domain -> constraints.whySteered(domain, clock.instant()).isEmpty();
        return !fit.test(machine.domain())
                && constraints.domainsFor(machine.pool()).stream().anyMatch(fit);
    }

    /** A control plane Machine is never refused: if the constraints have changed meanwhile, it keeps its own domain. */
    private PlacementDecision steered(
            Machine machine, PlacementConstraints constraints, PlacementDecision.Decided decided) {
        ReservationResult result = decided.result();
        Optional<String> whyAvoided = constraints.whySteered(machine.domain(), clock.instant());
        if (whyAvoided.isEmpty()
                || !(result.choice() instanceof Choice.Placed placed)
                || placed.domain().equals(machine.domain())) {
            return new PlacementDecision.LeftAlone("it names its own domain", List.of());
        }
        String reason =
                placed.reason() + "; steered from " + Text.printable(machine.domain()) + ", which " + whyAvoided.get();
        return new PlacementDecision.Decided(
                decided.mode(),
                new ReservationResult(
                        new Choice.Placed(placed.domain(), reason), result.reservation(), result.caveat()),
                machine.domain(),
                decided.warnings());
    }

    /** A cache that says "leave it alone" may just be behind: Machines often follow their Cluster by milliseconds. */
    private Optional<PlacementConstraints> constraints(Key cluster, boolean fresh, Instant deadline) {
        Optional<PlacementConstraints> cached = reader.cachedConstraints(cluster);
        return fresh && exemption(cached).isEmpty() ? cached : reader.liveConstraints(cluster, until(deadline));
    }

    /**
     * Anyone who can reach our port can send a review. But a controller creates the InfraMachine just before its Machine,
     * under a name that no stranger knows. If that cannot be read, the MachineSet's UID is the next best proof.
     */
    private boolean isVerified(Machine machine, Reference reference, Optional<JsonNode> infrastructure) {
        if (infrastructure.isPresent()) {
            JsonNode object = infrastructure.get();
            return !object.isMissingNode()
                    && Owner.of(object.path("metadata"))
                            .filter(owner -> owner.kind().equals("Machine"))
                            .isEmpty();
        }
        return reader.cachedSets(machine.cluster()).stream()
                .filter(set -> set.owns(machine))
                .flatMap(set -> set.infrastructureTemplate().stream())
                .anyMatch(template -> template.group().equals(reference.group())
                        && template.kind().replaceFirst("Template$", "").equals(reference.kind()));
    }

    /** A stale cache may lack the Machines that show a pool to be old. */
    private List<Machine> machines(Key cluster, boolean fresh, Instant deadline) {
        try {
            return fresh ? reader.cachedMachines(cluster) : reader.machines(cluster, until(deadline));
        } catch (ApiException unreadable) {
            return reader.cachedMachines(cluster);
        }
    }

    private PoolMode mode(
            Machine machine, Optional<PlacementConstraints> constraints, Supplier<List<Machine>> machines) {
        Mode mode = Mode.of(
                machine, constraints.map(PlacementConstraints::policy).orElse(PlacementPolicy.NONE), defaultMode);
        // NewPools leaves alone the Machines that have no domain. One that we placed or are asked to steer has one.
        boolean ours = !machine.domain().isEmpty()
                || !machine.annotation(Marks.RESERVATION).isEmpty();
        if (ours || constraints.isEmpty()) {
            return new PoolMode(mode == Mode.NEW_POOLS ? Mode.ASSIGN : mode, "");
        }
        return PoolMode.of(mode, constraints.get(), machine.pool(), machines, clock.instant());
    }

    private Duration until(Instant deadline) {
        return Duration.between(clock.instant(), deadline);
    }

    private static List<String> warnings(ReservationResult result, boolean fresh) {
        List<String> warnings = new ArrayList<>();
        if (!fresh) {
            warnings.add("zonewarden's view of the cluster is stale"
                    + (result.caveat().isEmpty() ? ", so it counted Machines live" : ""));
        }
        result.caveat()
                .ifPresent(caveat ->
                        warnings.add("placed without the reservation ledger, so the spread may be uneven: " + caveat));
        return warnings;
    }

    private static CompletableFuture<PlacementDecision> leftAlone(String reason, List<String> warnings) {
        return CompletableFuture.completedFuture(new PlacementDecision.LeftAlone(reason, warnings));
    }
}
