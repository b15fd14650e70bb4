package io.zonewarden.resilience.policystatus;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import java.time.Clock;
import java.time.Duration;

/** Whether the service may read kubeconfig Secrets. It asks the authorizer, and so reads none. */
final class SecretAccess {
    private static final Resource REVIEWS = new Resource("authorization.k8s.io", "v1", "selfsubjectaccessreviews");

    private final ExpiringMap<Key, Boolean> answers;
    private final KubeApi api;

    SecretAccess(KubeApi api, Clock clock) {
        this.api = api;
        this.answers = new ExpiringMap<>(Duration.ofMinutes(5), clock);
    }

    /** Its policy asks for its pods to be looked after, and that cannot be done. */
    boolean isMissingFor(ClusterContext context) {
        Key cluster = context.cluster().key();
        return context.policy().outage().movesPods()
                && !mayGet(Key.clusterScoped(""))
                && !mayGet(cluster.sibling(""))
                && !mayGet(KubeconfigSecrets.of(cluster));
    }

    private boolean mayGet(Key secret) {
        return answers.get(secret, () -> {
            ObjectNode review =
                    Json.object().put("apiVersion", REVIEWS.apiVersion()).put("kind", "SelfSubjectAccessReview");
            review.withObject("/spec/resourceAttributes")
                    .put("verb", "get")
                    .put("resource", "secrets")
                    .put("namespace", secret.namespace())
                    .put("name", secret.name());
            return api.dryRun(REVIEWS, review, warning -> {})
                    .at("/status/allowed")
                    .booleanValue();
        });
    }
}
