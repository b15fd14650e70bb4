package io.zonewarden.webhook.machines;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.PlacementAnnotations;
import io.zonewarden.placement.PlacementCounters;
import io.zonewarden.placement.PlacementDecision;
import io.zonewarden.placement.Placer;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.JsonPatch;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** {@code /mutate/machines}: gives a new Machine its domain, and gives it back when an update blanks it. */
public record MachineMutation(Placer placer, PlacementCounters counters) {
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
                            .warn(PlacementAnnotations.mistakes(machine));
                });
    }

    private static Verdict verdict(JsonNode object, PlacementDecision decision) {
        if (!(decision instanceof PlacementDecision.Decided decided)) {
            return Verdict.allow().audit(AUDIT_KEY, "left alone: " + ((PlacementDecision.LeftAlone) decision).reason());
        }
        Choice choice = decided.result().choice();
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
        decided.annotations().forEach((name, value) -> patch.set(PlacementAnnotations.path(name), value));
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
                && !before.annotation(Marks.RESERVATION).isEmpty();
        Mode mode = blanked ? placer.cachedMode(machine) : Mode.OFF;
        if (mode != Mode.ASSIGN) {
            return mode == Mode.OFF
                    ? Verdict.allow()
                    : report("Audit mode: would keep spec.failureDomain " + before.domain());
        }
        JsonPatch.Builder patch = JsonPatch.on(review.object()).set(FAILURE_DOMAIN, before.domain());
        JsonNode annotations = review.oldObject().path("metadata").path("annotations");
        for (String name : List.of(Marks.REASON, Marks.RESERVATION, Marks.STEERED_FROM)) {
            if (annotations.has(name)) {
                patch.set(PlacementAnnotations.path(name), Json.text(annotations, name));
            }
        }
        counters.restored();
        return Verdict.patch(patch.build()).audit(AUDIT_KEY, "kept " + before.domain() + ", which the update left out");
    }

    private static Verdict report(String message) {
        return Verdict.allow().warn(message).audit(AUDIT_KEY, message);
    }
}
