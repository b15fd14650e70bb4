package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Ends the holds on Machines that are in their pools. A policy that merely vanishes ends none, as a health check would pounce. */
record HoldRelease(Assessment assessment) {
    void propose(Proposal proposal) {
        for (Machine machine : assessment.state().machines()) {
            if (!machine.paused()
                    && !machine.detached()
                    && !machine.deleting()
                    && !Holds.releasing(machine).isEmpty()) {
                review(machine, proposal);
                proposal.recheckSoon();
            }
        }
    }

    private void review(Machine machine, Proposal proposal) {
        Instant now = assessment.state().now();
        Optional<Instant> since = Holds.since(machine);
        Optional<String> why = whyRelease(machine);
        if (why.isPresent()) {
            Action release = new Action.Annotate(machine, Holds.releasing(machine));
            proposal.add(
                    since.isEmpty() ? Command.silent(release) : Command.of(OutageEvents.released(why.get()), release));
        } else if (since.isPresent() && assessment.isToBeFenced(machine)) {
            proposal.add(Command.of(OutageEvents.releasedForAPod(), expire(machine)));
        } else if (since.isPresent()
                && !assessment.health().blind()
                && assessment.keepForIsUp(machine, since.get())
                // A ZonalPool gives up a child whose holds have all expired.
                && (assessment.state().pool(machine.pool()).zonalPool().isEmpty()
                        || FreshStatus.confirm(machine, now, proposal))) {
            proposal.add(Command.of(OutageEvents.released("outage.keepFor is up"), expire(machine)));
        } else if (since.isPresent() && !machine.annotations().containsKey(Marks.HELD)) {
            // An earlier release put this hold on, without the mark that shows when somebody takes it off.
            proposal.add(Command.silent(
                    new Action.Annotate(machine, Map.of(Marks.HELD, OutageFormat.text(Holds.Reason.OUTAGE)))));
        }
    }

    private static Action expire(Machine machine) {
        return new Action.Annotate(machine, Map.of(Names.SKIP_REMEDIATION, "", Marks.HOLD_EXPIRED, "true"));
    }

    private Optional<String> whyRelease(Machine machine) {
        if (machine.controlPlane()) {
            return Optional.of("A held control plane Machine would stall an upgrade");
        }
        if (isTurnedOff(machine)) {
            return Optional.of("The policy no longer holds Machines");
        }
        if (Holds.reason(machine) == Holds.Reason.UNSEEN) {
            return isSeenAgain(machine) ? Optional.of("The Nodes can be seen again") : Optional.empty();
        }
        return assessment.isBack(machine) ? Optional.of("Domain " + machine.zone() + " is back") : Optional.empty();
    }

    /** A person has changed the Machine's mode, or one of the policies under which we acted. */
    private boolean isTurnedOff(Machine machine) {
        ClusterContext context = assessment.state().context();
        boolean off =
                !context.policy().outage().holds() || !context.modeOf(machine).assigns();
        return Mode.of(machine).filter(mode -> !mode.assigns()).isPresent()
                || (off
                        && context.recordedTerms(machine.zone())
                                .filter(terms -> terms.sourcesRemainIn(context.policy()))
                                .isPresent());
    }

    /** Cluster API needs a moment to look at every Node. Until then, one that is dead may be the first of its zone. */
    private boolean isSeenAgain(Machine machine) {
        ClusterState state = assessment.state();
        if (assessment.health().blind()
                || state.cluster()
                        .probeChanged()
                        .plus(state.settings().notReadyGrace())
                        .isAfter(state.now())) {
            return false;
        }
        return machine.node().up()
                || (!assessment.out().containsKey(machine.zone())
                        && state.machines().stream()
                                .noneMatch(other -> other.zone().equals(machine.zone())
                                        && !other.paused()
                                        && other.node().state() == NodeStatus.State.UNSEEN));
    }
}
