package io.zonewarden.webhook.server;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;

/** Turns a {@link Verdict} into the body of the response. */
final class VerdictWriter {
    private VerdictWriter() {}

    static byte[] write(Review review, Verdict verdict) {
        ObjectNode envelope =
                Json.object().put("apiVersion", ReviewReader.API_VERSION).put("kind", "AdmissionReview");
        ObjectNode response =
                envelope.putObject("response").put("uid", review.uid()).put("allowed", verdict.allowed());
        if (verdict.outcome() instanceof Verdict.Denied denied) {
            response.set("status", status(review, denied));
        } else if (verdict.outcome() instanceof Verdict.Allowed allowed
                && !allowed.patch().isEmpty()) {
            response.put("patchType", "JSONPatch")
                    .put("patch", Json.bytes(allowed.patch().toJson()));
        }
        if (!verdict.warnings().isEmpty()) {
            ArrayNode warnings = response.putArray("warnings");
            // Warnings travel as HTTP headers, and the API server drops one that holds a control character.
            verdict.warnings().forEach(warning -> warnings.add(Text.printable(warning)));
        }
        if (!verdict.audit().isEmpty()) {
            ObjectNode audit = response.putObject("auditAnnotations");
            verdict.audit().forEach(audit::put);
        }
        return Json.bytes(envelope);
    }

    private static ObjectNode status(Review review, Verdict.Denied denied) {
        ObjectNode status = Json.object()
                .put("status", "Failure")
                .put("code", denied.code())
                .put("reason", denied.reason())
                .put("message", Text.printable(denied.message()));
        if (!denied.causes().isEmpty()) {
            ArrayNode causes = status.putObject("details")
                    .put("group", review.group())
                    .put("kind", review.kind())
                    .put("name", review.name())
                    .putArray("causes");
            for (Verdict.Cause cause : denied.causes()) {
                causes.addObject()
                        .put("reason", cause.reason())
                        .put("field", Text.printable(cause.field()))
                        .put("message", Text.printable(cause.message()));
            }
        }
        return status;
    }
}
