package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.util.List;
import java.util.Optional;

/** {@code /validate/zonalpools}. We create children with our own rights, so the author must have them too. */
record PoolAdmission(KubeApi api) {
    private static final Resource ACCESS_REVIEWS = new Resource("authorization.k8s.io", "v1", "subjectaccessreviews");

    Verdict review(Review review) {
        if (Teardown.losesItsIntent(new ZonalPool(review.oldObject()), new ZonalPool(review.object()))) {
            return Verdict.forbid("The pool's children have yet to be deleted. To keep them, remove the finalizer "
                    + Teardown.FINALIZER + " too.");
        }
        JsonNode spec = review.object().path("spec");
        if (review.operation() == Review.Operation.DELETE
                || (review.operation() == Review.Operation.UPDATE
                        && spec.equals(review.oldObject().path("spec")))) {
            return Verdict.allow();
        }
        ZonalPool pool = new ZonalPool(review.object());
        List<Verdict.Cause> faults = PoolRules.faults(pool);
        if (!faults.isEmpty()) {
            return Verdict.invalid(PoolRules.describe(faults), faults);
        }
        Resource children = pool.childResource().orElseThrow();
        List<String> verbs = pool.adopts().isEmpty() ? List.of("create") : List.of("create", "patch", "delete");
        return verbs.stream()
                .filter(verb -> !may(review, verb, children))
                .findFirst()
                .map(verb ->
                        Verdict.forbid("%s may not %s %s in the namespace %s, which this ZonalPool would do for them."
                                        .formatted(
                                                review.username(), verb, children.qualifiedName(), review.namespace())
                                + " Ask for that permission first."))
                .orElseGet(() -> unlessItMovesMachines(review, pool));
    }

    /** Judged by the children, so that a mistyped name can be corrected and a change can be taken back. */
    private Verdict unlessItMovesMachines(Review review, ZonalPool pool) {
        boolean renamed = review.operation() == Review.Operation.UPDATE
                && !pool.clusterName().equals(new ZonalPool(review.oldObject()).clusterName());
        Optional<String> actual =
                renamed ? Children.otherCluster(api.within(review.timeout()), pool) : Optional.empty();
        if (actual.isEmpty()) {
            return Verdict.allow().warn(PoolRules.warnings(pool));
        }
        List<Verdict.Cause> faults = List.of(new Verdict.Cause(
                "FieldValueInvalid",
                "spec.clusterName",
                Blocker.clusterChanged(actual.get()).message()));
        return Verdict.invalid(PoolRules.describe(faults), faults);
    }

    private boolean may(Review review, String verb, Resource children) {
        ObjectNode question =
                Json.object().put("apiVersion", ACCESS_REVIEWS.apiVersion()).put("kind", "SubjectAccessReview");
        ObjectNode spec = question.putObject("spec").put("user", review.username());
        for (String field : List.of("uid", "groups", "extra")) {
            spec.set(field, review.userInfo().get(field));
        }
        spec.putObject("resourceAttributes")
                .put("verb", verb)
                .put("namespace", review.namespace())
                .put("group", children.group())
                .put("version", children.version())
                .put("resource", children.plural());
        return api.within(review.timeout())
                .create(ACCESS_REVIEWS, question)
                .at("/status/allowed")
                .booleanValue();
    }
}
