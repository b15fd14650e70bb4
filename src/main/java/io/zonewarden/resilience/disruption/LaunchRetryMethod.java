package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PoolMode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Under {@code Replace}, has a worker that never got a Node, in a domain that is out or backed off, tried elsewhere. */
final class LaunchRetryMethod implements Method {
    private final Assessment assessment;
    private final ClusterState state;
    private final List<Machine> nodeless;
    private final List<String> hopelessPools;
    private final boolean retries;

    LaunchRetryMethod(Assessment assessment) {
        this.assessment = assessment;
        state = assessment.state();
        nodeless = state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER
                        && !machine.health().hasNode()
                        && !machine.detached())
                .toList();
        hopelessPools = nodeless.stream()
                .filter(assessment::isFailedLaunch)
                .map(Machine::pool)
                .distinct()
                .filter(this::failsEverywhere)
                .toList();
        retries = state.policy().outage().replaces() && !assessment.health().blind();
    }

    @Override
    public List<Candidate> candidates() {
        return nodeless.stream()
                .filter(machine -> retries
                        && (assessment.isStranded(machine) || missedTheWebhook(machine))
                        && !assessment.isMovingBack(machine)
                        && hasHadItsTime(machine)
                        && !hopelessPools.contains(machine.pool()))
                .map(machine -> new Candidate(machine, Detachment.Cause.FAILED_LAUNCH, Candidate.Way.DETACH))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        if (!hopelessPools.isEmpty()) {
            proposal.add(DisruptionEvents.launchesFailEverywhere(hopelessPools));
        }
        decisions.forEach(decision -> proposal.carryOut(
                decision, DisruptionEvents.ofFailedLaunch(decision), () -> retry(decision.candidate())));
        if (retries && !nodeless.isEmpty()) {
            proposal.recheckSoon();
        }
    }

    /** A restart can fall between a retry's two writes. */
    void finishBrokenOff(Proposal proposal) {
        assessment.detached(Detachment.Cause.FAILED_LAUNCH::equals).values().stream()
                .flatMap(List::stream)
                .filter(machine -> !machine.stays() && !assessment.health().blind())
                .forEach(machine ->
                        proposal.add(Command.of(DisruptionEvents.retryFinished(), new Action.Delete(machine))));
    }

    /** It is detached first, so that its set replaces it even if the deletion hangs. */
    private List<Action> retry(Candidate candidate) {
        Action detach = Action.Detach.of(candidate, state, Map.of());
        return candidate.machine().deleting()
                ? List.of(detach)
                : List.of(detach, new Action.Delete(candidate.machine()));
    }

    /** Its provider has chosen its zone, and that may be the one that is out. One that has a VM is given the whole timeout. */
    private boolean missedTheWebhook(Machine machine) {
        return machine.zone().isEmpty()
                && assessment.out().values().stream()
                        .anyMatch(since -> !machine.created().isBefore(since))
                && (!machine.hasProviderId() || assessment.isFailedLaunch(machine))
                && PoolMode.of(state, machine, machine.pool()) != Mode.OFF;
    }

    /** One that has only just been launched may yet come up, and a deletion may yet go through. */
    private boolean hasHadItsTime(Machine machine) {
        Duration time = Collections.min(
                List.of(state.policy().outage().after(), state.settings().provisionTimeout()));
        return machine.failedToLaunch(time, state.now())
                || machine.launchedBy(state.now().minus(time));
    }

    /** Its launches fail in two or more domains, and it has no other. */
    private boolean failsEverywhere(String pool) {
        List<String> usable = assessment.constraints().openFor(pool).stream()
                .filter(domain -> !assessment.constraints().isOut(domain))
                .toList();
        return usable.size() > 1 && usable.stream().allMatch(domain -> assessment.failsIn(pool, domain));
    }
}
