package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.Owner;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.placement.ledger.Claim;
import io.zonewarden.placement.ledger.ClaimQueue;
import io.zonewarden.placement.ledger.Grant;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Finds out whether a Machine's domain is ours to choose, and if so claims one. */
final class Placer {
    enum Origin {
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
    record Request(JsonNode object, Machine machine, Origin origin, boolean dryRun, Duration timeout) {}

    private final SecureRandom random = new SecureRandom();
    private final ClusterState state;
    private final ClaimQueue claims;
    private final Mode defaultMode;
    private final Executor workers;
    private final Clock clock;

    Placer(ClusterState state, ClaimQueue claims, Mode defaultMode, Executor workers, Clock clock) {
        this.state = state;
        this.claims = claims;
        this.defaultMode = defaultMode;
        this.workers = workers;
        this.clock = clock;
    }

    /** Why a Machine is not ours to place, whatever its Cluster. Moves and restores create running Machines again. */
    static Optional<String> exemption(Machine machine) {
        if (machine.hasProviderId()) {
            return Optional.of("it has a providerID, so it runs already");
        }
        return machine.role() == Machine.Role.MACHINE_POOL
                ? Optional.of("its MachinePool places it")
                : Optional.empty();
    }

    static Optional<String> exemption(Optional<Terms> terms) {
        if (terms.isEmpty()) {
            return Optional.of("its Cluster does not exist");
        }
        if (terms.get().cluster().paused()) {
            return Optional.of("its Cluster is paused");
        }
        return terms.get().cluster().domains().isEmpty()
                ? Optional.of("its Cluster publishes no failure domains")
                : Optional.empty();
    }

    Mode cachedMode(Machine machine) {
        return mode(machine, state.cachedTerms(machine.cluster()), () -> state.cachedMachines(machine.cluster()))
                .mode();
    }

    CompletableFuture<Decision> place(Request request) {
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

    private CompletableFuture<Decision> lookUpAndClaim(Request request, Instant lookupDeadline, Instant deadline) {
        Machine machine = request.machine();
        boolean fresh = state.cacheIsFresh();
        Optional<Terms> terms = terms(machine.cluster(), fresh, lookupDeadline);
        PoolMode poolMode = mode(machine, terms, () -> machines(machine.cluster(), fresh, lookupDeadline));
        Mode mode = poolMode.mode();
        Optional<String> exempt = mode == Mode.OFF
                ? Optional.of("placement is Off for its pool, or the pool was there first")
                : exemption(terms);
        if (exempt.isPresent()) {
            return leftAlone(exempt.get(), List.of());
        }
        Terms ofPool = terms.orElseThrow().withDomainsOf(List.of(machine), List.of());
        Optional<Reference> reference =
                Reference.infrastructureOf(request.object(), machine.key().namespace());
        Optional<JsonNode> infrastructure =
                reference.flatMap(found -> state.infrastructure(found, until(lookupDeadline)));
        int domains = ofPool.domainsFor(machine.pool()).size();
        Optional<String> pin =
                infrastructure.flatMap(object -> state.pins().objection(reference.orElseThrow(), object, domains));
        if (pin.isPresent()) {
            return leftAlone(pin.get(), List.of("no failure domain assigned: " + pin.get()));
        }
        Claim claim = new Claim(
                Long.toUnsignedString(random.nextLong(), Character.MAX_RADIX),
                ofPool,
                Group.of(machine),
                machine.key().name(),
                machine.owner()
                        .filter(owner -> request.origin() == Origin.CONTROLLER)
                        .map(Owner::uid)
                        .orElse(""),
                mode == Mode.ASSIGN && !request.dryRun(),
                request.origin() == Origin.STORED
                        || reference
                                .filter(found -> isBorneOut(machine, found, infrastructure))
                                .isPresent(),
                deadline);
        return claims.submit(claim).thenApply(grant -> {
            List<String> warnings = warnings(grant, fresh);
            Annotations.unpublished(machine, claim.terms().cluster()).ifPresent(warnings::add);
            return machine.domain().isEmpty()
                    ? new Decision.Decided(mode, grant, poolMode.steeredFrom(), warnings)
                    : steered(machine, claim.terms(), new Decision.Decided(mode, grant, "", warnings));
        });
    }

    /** A control plane's provider asks for a domain that is unfit, the policy lets us choose again, and another is fit. */
    private boolean needsSteering(Machine machine) {
        return machine.controlPlane()
                && machine.owner().isPresent()
                && state.cachedTerms(machine.cluster())
                        .filter(terms -> terms.policy().steersControlPlane())
                        .map(terms -> terms.withDomainsOf(List.of(machine), List.of()))
                        .filter(terms -> terms.objection(machine.pool(), machine.domain())
                                .isPresent())
                        .filter(terms -> terms.domainsFor(machine.pool()).stream()
                                .anyMatch(other ->
                                        terms.objection(machine.pool(), other).isEmpty()))
                        .isPresent();
    }

    /** A control plane Machine is never refused: if the terms have changed meanwhile, it keeps its own domain. */
    private static Decision steered(Machine machine, Terms terms, Decision.Decided decided) {
        Grant grant = decided.grant();
        Optional<String> objection = terms.objection(machine.pool(), machine.domain());
        if (objection.isEmpty()
                || !(grant.choice() instanceof Choice.Placed placed)
                || placed.domain().equals(machine.domain())) {
            return new Decision.LeftAlone("it names its own domain", List.of());
        }
        String reason =
                placed.reason() + "; steered from " + Text.printable(machine.domain()) + ", which " + objection.get();
        return new Decision.Decided(
                decided.mode(),
                new Grant(new Choice.Placed(placed.domain(), reason), grant.reservation(), grant.caveat()),
                machine.domain(),
                decided.warnings());
    }

    /** A cache that says "leave it alone" may just be behind: Machines often follow their Cluster by milliseconds. */
    private Optional<Terms> terms(Key cluster, boolean fresh, Instant deadline) {
        Optional<Terms> cached = state.cachedTerms(cluster);
        return fresh && exemption(cached).isEmpty() ? cached : state.liveTerms(cluster, until(deadline));
    }

    /**
     * Anyone who can reach our port can send a review. But a controller creates the InfraMachine just before its Machine,
     * under a name that no stranger knows. If that cannot be read, the MachineSet's UID is the next best proof.
     */
    private boolean isBorneOut(Machine machine, Reference reference, Optional<JsonNode> infrastructure) {
        if (infrastructure.isPresent()) {
            JsonNode object = infrastructure.get();
            return !object.isMissingNode()
                    && Owner.of(object.path("metadata"))
                            .filter(owner -> owner.kind().equals("Machine"))
                            .isEmpty();
        }
        return state.cachedSets(machine.cluster()).stream()
                .filter(set -> set.owns(machine))
                .flatMap(set -> set.infrastructureTemplate().stream())
                .anyMatch(template -> template.group().equals(reference.group())
                        && template.kind().replaceFirst("Template$", "").equals(reference.kind()));
    }

    /** A stale cache may lack the Machines that show a pool to be old. */
    private List<Machine> machines(Key cluster, boolean fresh, Instant deadline) {
        try {
            return fresh ? state.cachedMachines(cluster) : state.machines(cluster, until(deadline));
        } catch (ApiException unreadable) {
            return state.cachedMachines(cluster);
        }
    }

    private PoolMode mode(Machine machine, Optional<Terms> terms, Supplier<List<Machine>> machines) {
        Mode mode = Annotations.mode(machine, terms.map(Terms::policy).orElse(PlacementPolicy.NONE), defaultMode);
        // NewPools leaves alone the Machines that have no domain. One that we placed or are asked to steer has one.
        boolean ours = !machine.domain().isEmpty()
                || !machine.annotation(Reservation.ANNOTATION).isEmpty();
        if (ours || terms.isEmpty()) {
            return new PoolMode(mode == Mode.NEW_POOLS ? Mode.ASSIGN : mode, "");
        }
        return PoolMode.of(mode, terms.get(), machine.pool(), machines, clock.instant());
    }

    private Duration until(Instant deadline) {
        return Duration.between(clock.instant(), deadline);
    }

    private static List<String> warnings(Grant grant, boolean fresh) {
        List<String> warnings = new ArrayList<>();
        if (!fresh) {
            warnings.add("zonewarden's view of the cluster is stale"
                    + (grant.caveat().isEmpty() ? ", so it counted Machines live" : ""));
        }
        grant.caveat()
                .ifPresent(obstacle -> warnings.add(
                        "placed without the reservation ledger, so the spread may be uneven: " + obstacle));
        return warnings;
    }

    private static CompletableFuture<Decision> leftAlone(String reason, List<String> warnings) {
        return CompletableFuture.completedFuture(new Decision.LeftAlone(reason, warnings));
    }
}
