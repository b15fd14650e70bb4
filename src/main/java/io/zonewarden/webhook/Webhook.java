package io.zonewarden.webhook;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * A rule and the path that it answers on. Every bean of this type is served.
 *
 * @param rule called on the event loop, so it must not block. An exception becomes an HTTP 500, which leaves the
 *     decision to the registration's {@code failurePolicy}.
 * @param unreadFields names of fields that the rule never reads, at any depth. They are left out of its objects.
 * @param ifOversized decides a review whose objects are too large to read, and gets them empty. Without it such a review
 *     gets an HTTP 400.
 */
public record Webhook(
        String path,
        Function<Review, CompletionStage<Verdict>> rule,
        Set<String> unreadFields,
        Optional<Function<Review, CompletionStage<Verdict>>> ifOversized) {
    public Webhook(String path, Function<Review, CompletionStage<Verdict>> rule) {
        this(path, rule, Set.of(), Optional.empty());
    }

    /** A rule that needs nothing but memory. */
    public static Webhook immediate(String path, Function<Review, Verdict> rule) {
        return new Webhook(path, review -> CompletableFuture.completedFuture(rule.apply(review)));
    }

    /** A rule that calls the API server. */
    public static Webhook blocking(String path, Executor workers, Function<Review, Verdict> rule) {
        return new Webhook(path, review -> CompletableFuture.supplyAsync(() -> rule.apply(review), workers));
    }
}
