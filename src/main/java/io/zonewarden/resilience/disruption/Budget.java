package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.platform.text.Text;
import java.util.stream.Stream;

/** How much more disruption one Cluster can take, whoever causes it. */
public final class Budget {
    private final ClusterState state;
    private final ReplacementCapacity capacity;
    private final int maxDetached;
    private final Eligibility scaleDown;
    private int detachmentsLeft;
    private int movesLeft;
    private boolean moveClaimed;

    Budget(Assessment assessment) {
        state = assessment.state();
        capacity = new ReplacementCapacity(assessment);
        maxDetached = state.policy().outage().maxDetachedOf(desiredWorkers(state));
        // One that is being deleted still counts, since it may still be billed.
        detachmentsLeft = maxDetached
                - (int) state.machines().stream().filter(Machine::detached).count();
        movesLeft = movesLeft(state, "");
        scaleDown = state.machines().stream()
                .filter(machine -> Reattachment.isMarked(machine) || (machine.markedByUs() && !machine.deleting()))
                .findFirst()
                .map(machine -> noBudget("Machine " + machine.name() + " is marked for a scale-down"))
                .orElse(Eligibility.allowed());
    }

    /**
     * How many more moves may be in flight. A ZonalPool's drain counts from when it has shrunk a child until the Machines
     * have gone.
     *
     * @param asking a ZonalPool that counts its own, or ""
     */
    public static int movesLeft(ClusterState state, String asking) {
        long inFlight = surging(state).count()
                + state.context().lastMove().stream().filter(LastMove::inFlight).count();
        for (Pool child : state.pools()) {
            if (child.zonalPool().filter(owner -> !owner.equals(asking)).isPresent()
                    && state.policy().domain(child.templateDomain()).drain()) {
                long machines = child.machines().stream()
                        .filter(machine -> !machine.deletionMayHang())
                        .count();
                inFlight +=
                        Math.max(0, machines - child.deployment().orElseThrow().desired());
            }
        }
        return state.policy().surge().maxConcurrent() - (int) inFlight;
    }

    static int desiredWorkers(ClusterState state) {
        return state.pools().stream().mapToInt(Pool::desired).sum();
    }

    static Eligibility noRoom() {
        return Eligibility.blocked(BlockReason.NO_ROOM, "no other domain is open and well for its pool");
    }

    /** If the candidate is allowed, it has taken its share. */
    Eligibility claim(Candidate candidate) {
        if (candidate.way() == Candidate.Way.HOLD) {
            return Eligibility.allowed();
        }
        boolean move = candidate.cause().isMove();
        Eligibility verdict = (move ? scaleDown.and(() -> ofMoves(candidate)) : Eligibility.allowed())
                .and(() -> ofReplacement(candidate));
        if (verdict instanceof Eligibility.Allowed) {
            detachmentsLeft--;
            movesLeft--;
            moveClaimed |= move;
        }
        return verdict;
    }

    private Eligibility ofMoves(Candidate candidate) {
        boolean deletes = candidate.way() == Candidate.Way.DELETE;
        if (moveClaimed && (deletes || movesLeft <= 0 || detachmentsLeft <= 0)) {
            return Eligibility.blocked(BlockReason.OTHERS_FIRST, "other Machines go first");
        }
        if (deletes) {
            return surging(state)
                    .findFirst()
                    .map(machine -> noBudget("Machine " + machine.name() + " is being moved"))
                    .orElse(Eligibility.allowed());
        }
        return movesLeft > 0
                ? Eligibility.allowed()
                : noBudget("rebalance.maxConcurrent is "
                        + state.policy().surge().maxConcurrent() + ", and so many moves are in flight");
    }

    private Eligibility ofReplacement(Candidate candidate) {
        if (candidate.way() == Candidate.Way.DETACH && detachmentsLeft <= 0) {
            return Eligibility.blocked(
                    BlockReason.NO_BUDGET,
                    "outage.maxDetached allows " + Text.count(maxDetached, "detached Machine"),
                    "raise it");
        }
        // Rebalancing and a move back have found their targets already.
        return candidate.cause() == Detachment.Cause.REBALANCE
                        || !candidate.to().isEmpty()
                        || capacity.reserveFor(candidate)
                ? Eligibility.allowed()
                : noRoom();
    }

    /** A move lasts until its old Machine has gone, or is dead and being deleted, which may hang. */
    private static Stream<Machine> surging(ClusterState state) {
        return state.machines().stream()
                .filter(machine -> Detachment.of(machine)
                                .filter(detachment -> detachment.cause().isMove())
                                .isPresent()
                        && !machine.deletionMayHang()
                        && !machine.stays());
    }

    private static Eligibility noBudget(String cause) {
        return Eligibility.blocked(BlockReason.NO_BUDGET, cause);
    }
}
