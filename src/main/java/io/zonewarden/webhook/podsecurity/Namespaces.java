package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Every namespace's policy, parsed once per change of its labels. */
public final class Namespaces {
    private final PodSecurity security;
    private final Cache<NamespacePolicy> cache;
    private final BiFunction<String, Duration, Optional<JsonNode>> liveRead;
    private final Executor workers;

    /** @param liveRead fetches a Namespace within a time limit, and may block */
    Namespaces(PodSecurity security, BiFunction<String, Duration, Optional<JsonNode>> liveRead, Executor workers) {
        this.security = security;
        this.cache = new Cache<>(security::policyOf);
        this.liveRead = liveRead;
        this.workers = workers;
    }

    /** Filled by an informer, or in the demo from example manifests. */
    public Cache<NamespacePolicy> cache() {
        return cache;
    }

    /**
     * Decides under the policy of the review's namespace: at once if that is cached, and otherwise after reading it. A
     * failed read fails the review, which leaves it to the registration's failurePolicy.
     */
    CompletionStage<Verdict> decide(Review review, Function<NamespacePolicy, Verdict> rule) {
        String name = review.namespace();
        Optional<NamespacePolicy> cached = cache.get(Key.clusterScoped(name));
        if (cached.isPresent()) {
            return CompletableFuture.completedFuture(rule.apply(cached.get()));
        }
        if (!NameSyntax.isDnsLabel(name)) {
            return CompletableFuture.completedFuture(unknown(name));
        }
        long deadline = System.nanoTime() + review.timeout().toNanos() / 2;
        return CompletableFuture.supplyAsync(
                () -> read(name, Duration.ofNanos(deadline - System.nanoTime()))
                        .map(security::policyOf)
                        .map(rule)
                        .orElseGet(() -> unknown(name)),
                workers);
    }

    private Optional<JsonNode> read(String name, Duration timeout) {
        try {
            return liveRead.apply(name, timeout);
        } catch (ApiException e) {
            throw new RefusedException(
                    500,
                    "zonewarden cannot read the pod security level of namespace \"" + name + "\": " + e.getMessage());
        }
    }

    private static Verdict unknown(String name) {
        return Verdict.forbid("namespace \"" + Text.truncate(name, 80)
                + "\" does not exist, so its pod security level is unknown; create it first");
    }
}
