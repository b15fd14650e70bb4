package io.zonewarden.webhook.machines;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.PlacementReader;
import io.zonewarden.placement.Placer;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** {@code /validate/machines}: a new Machine's domain must be one that its Cluster offers it. */
public record MachineValidation(PlacementReader reader, Mode defaultMode, Executor workers) {
    private static final String FIELD = "spec.failureDomain";

    CompletionStage<Verdict> review(Review review) {
        Machine machine = MachineMutation.machineIn(review);
        if (!MachineMutation.concernsAMachine(review)
                || review.operation() != Review.Operation.CREATE
                || machine.domain().isEmpty()
                || Placer.exemption(machine).isPresent()) {
            return CompletableFuture.completedFuture(Verdict.allow());
        }
        Optional<PlacementConstraints> cached = reader.cachedConstraints(machine.cluster());
        Verdict verdict = judge(machine, cached);
        if (verdict.allowed() && Placer.exemption(cached).isEmpty()) {
            return CompletableFuture.completedFuture(verdict);
        }
        // Never deny, or wave through, on the word of a cache that may be behind.
        return CompletableFuture.supplyAsync(
                () -> judge(
                        machine,
                        reader.liveConstraints(
                                machine.cluster(), review.timeout().dividedBy(2))),
                workers);
    }

    private Verdict judge(Machine machine, Optional<PlacementConstraints> found) {
        if (Placer.exemption(found).isPresent()) {
            return Verdict.allow();
        }
        PlacementConstraints constraints = found.orElseThrow();
        Mode mode = Mode.of(machine, constraints.policy(), defaultMode);
        List<String> valid = constraints.domainsFor(SpreadGroup.of(machine).pool());
        if (mode == Mode.OFF) {
            return Verdict.allow();
        }
        if (valid.contains(machine.domain())) {
            return constraints.cordoned(machine.domain())
                    ? Verdict.allow()
                            .warn(FIELD + ": \"" + machine.domain() + "\" is cordoned by "
                                    + constraints.policy().closers(List.of(machine.domain()))
                                    + "; leave the field out to have another domain chosen")
                    : Verdict.allow();
        }
        String problem = problem(machine, constraints, valid);
        // Refusing a controller's Machine would block the repair of a cluster.
        return mode == Mode.AUDIT || machine.owner().isPresent()
                ? Verdict.allow().warn(FIELD + ": " + problem)
                : Verdict.invalid(
                        FIELD + ": " + problem, List.of(new Verdict.Cause("FieldValueNotSupported", FIELD, problem)));
    }

    private static String problem(Machine machine, PlacementConstraints constraints, List<String> valid) {
        String fault = constraints.cluster().domainNames().contains(machine.domain())
                ? "is not meant for the control plane of Cluster "
                : "is not a failure domain of Cluster ";
        String remedy = valid.isEmpty() ? "" : "use one of " + String.join(", ", valid) + ", or ";
        return "\"" + machine.domain() + "\" " + fault + machine.cluster() + "; " + remedy + "leave the field out";
    }
}
