package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.admission.JsonPatch;
import io.zonewarden.admission.Review;
import io.zonewarden.admission.Verdict;
import io.zonewarden.capi.Machine;
import io.zonewarden.json.Json;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.PoolOrigin;
import io.zonewarden.policy.Mode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** {@code /mutate/machines}: gives a new Machine its domain, and gives it back when an update blanks it. */
record MachineMutation(Placer placer, PlacementCounters counters) {
    private static final List<String> FAILURE_DOMAIN = List.of("spec", "failureDomain");
    private static final String AUDIT_KEY = "placement";

    /** The namespace is the request's: a manifest need not name one. */
    static Machine machineIn(Review review) {
        return Machine.of(review.object(), review.namespace());
    }

    static boolean concernsAMachine(Review review) {
        return review.kind().equals("Machine") && review.subResource().isEmpty();
    }

    CompletionStage<Verdict> review(Review review) {
        if (!concernsAMachine(review) || review.object().isMissingNode()) {
            return CompletableFuture.completedFuture(Verdict.allow());
        }
        Machine machine = machineIn(review);
        if (review.operation() != Review.Operation.CREATE) {
            return CompletableFuture.completedFuture(keepDomain(review, machine));
        }
        Placer.Origin origin =
                review.username().startsWith("system:serviceaccount:") ? Placer.Origin.CONTROLLER : Placer.Origin.USER;
        return placer.place(new Placer.Request(review.object(), machine, origin, review.dryRun(), review.timeout()))
                .thenApply(decision -> {
                    if (!review.dryRun()) {
                        counters.count(machine.cluster(), decision);
                    }
                    return verdict(review.object(), decision)
                            .warn(decision.warnings())
                            .warn(Annotations.mistakes(machine));
                });
    }

    private static Verdict verdict(JsonNode object, Decision decision) {
        if (!(decision instanceof Decision.Decided decided)) {
            return Verdict.allow().audit(AUDIT_KEY, "left alone: " + ((Decision.LeftAlone) decision).reason());
        }
        Choice choice = decided.grant().choice();
        if (choice instanceof Choice.Unplaced) {
            return report("no failure domain assigned: " + choice.reason());
        }
        if (decided.mode() == Mode.AUDIT) {
            return report((choice instanceof Choice.Placed ? "Audit mode: would assign " : "Audit mode: would deny: ")
                    + choice.reason());
        }
        if (!(choice instanceof Choice.Placed placed)) {
            return Verdict.forbid(choice.reason());
        }
        JsonPatch.Builder patch = JsonPatch.on(object).set(FAILURE_DOMAIN, placed.domain());
        decided.annotations().forEach((name, value) -> patch.set(Annotations.path(name), value));
        String asked = Json.text(object.at("/spec/failureDomain"));
        return Verdict.patch(patch.build())
                .warn(asked.isEmpty() ? List.of() : List.of("spec.failureDomain is " + placed.reason()))
                .audit(AUDIT_KEY, placed.reason());
    }

    /** A MachineSet comes to own the field, and its in-place update then sends the Machine without it. */
    private Verdict keepDomain(Review review, Machine machine) {
        Machine before = Machine.of(review.oldObject());
        boolean blanked = machine.domain().isEmpty()
                && !before.domain().isEmpty()
                && !before.annotation(Reservation.ANNOTATION).isEmpty();
        Mode mode = blanked ? placer.cachedMode(machine) : Mode.OFF;
        if (mode != Mode.ASSIGN) {
            return mode == Mode.OFF
                    ? Verdict.allow()
                    : report("Audit mode: would keep spec.failureDomain " + before.domain());
        }
        JsonPatch.Builder patch = JsonPatch.on(review.object()).set(FAILURE_DOMAIN, before.domain());
        JsonNode annotations = review.oldObject().path("metadata").path("annotations");
        for (String name : List.of(Annotations.REASON, Reservation.ANNOTATION, PoolOrigin.STEERED_FROM)) {
            if (annotations.has(name)) {
                patch.set(Annotations.path(name), Json.text(annotations, name));
            }
        }
        counters.restored();
        return Verdict.patch(patch.build()).audit(AUDIT_KEY, "kept " + before.domain() + ", which the update left out");
    }

    private static Verdict report(String message) {
        return Verdict.allow().warn(message).audit(AUDIT_KEY, message);
    }
}
