package io.zonewarden.cluster.domains;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.Stream;

/** Asks whether we may watch a provider's kind, since a watch that is refused would fail, and alert, for ever. */
final class ReadAccess {
    static final Duration REMEMBER = Duration.ofSeconds(10);

    private static final Resource REVIEWS = new Resource("authorization.k8s.io", "v1", "selfsubjectaccessreviews");

    private final ExpiringMap<Resource, Boolean> answers;
    private final KubeApi api;

    ReadAccess(KubeApi api, Clock clock) {
        this.api = api;
        this.answers = new ExpiringMap<>(REMEMBER, clock);
    }

    boolean allows(Resource resource) {
        return answers.get(resource, () -> Stream.of("get", "list", "watch").allMatch(verb -> ask(verb, resource)));
    }

    private boolean ask(String verb, Resource resource) {
        ObjectNode review =
                Json.object().put("apiVersion", REVIEWS.apiVersion()).put("kind", "SelfSubjectAccessReview");
        review.withObject("/spec/resourceAttributes")
                .put("verb", verb)
                .put("group", resource.group())
                .put("resource", resource.plural());
        return api.create(REVIEWS, review).at("/status/allowed").booleanValue();
    }
}
