package io.zonewarden.cluster.domains;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Asks whether we may watch a provider's kind, since a watch that is refused would fail, and alert, for ever. */
final class ReadAccess {
    static final Duration REMEMBER = Duration.ofSeconds(10);

    private static final Resource REVIEWS = new Resource("authorization.k8s.io", "v1", "selfsubjectaccessreviews");

    private record Answer(boolean allowed, Instant until) {}

    private final Map<Resource, Answer> answers = new ConcurrentHashMap<>();
    private final KubeApi api;
    private final Clock clock;

    ReadAccess(KubeApi api, Clock clock) {
        this.api = api;
        this.clock = clock;
    }

    boolean allows(Resource resource) {
        Answer answer = answers.get(resource);
        if (answer == null || answer.until().isBefore(clock.instant())) {
            boolean allowed = Stream.of("get", "list", "watch").allMatch(verb -> ask(verb, resource));
            answer = new Answer(allowed, clock.instant().plus(REMEMBER));
            answers.put(resource, answer);
        }
        return answer.allowed();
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
