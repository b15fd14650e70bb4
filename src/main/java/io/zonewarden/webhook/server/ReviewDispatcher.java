package io.zonewarden.webhook.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.arc.All;
import io.quarkus.runtime.Startup;
import io.zonewarden.platform.http.Answer;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.text.Durations;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.Webhook;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a request's body to the {@link Webhook} of its path, and returns the answer. */
@Startup
@Singleton
class ReviewDispatcher {
    /** The API server's default and longest {@code timeoutSeconds}. */
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration MAX_TIMEOUT = Duration.ofSeconds(30);

    record Route(Webhook webhook, ReviewRecorder recorder) {}

    /** Whoever waits for an answer. */
    interface Caller {
        /** Zero or less once it has given up. */
        Duration timeLeft();

        /** Throws a {@link RefusedException} if the answer cannot be held until it is read. */
        default void makeRoomFor(Answer answer) {}
    }

    private final Map<String, Route> routes = new HashMap<>();

    /** A tree can be 25 times the size of its body, so large reviews are decided one at a time, off the event loops. */
    private final Executor largeReviews =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("large-reviews", true));

    ReviewDispatcher(@All List<Webhook> webhooks, MeterRegistry registry) {
        for (Webhook webhook : webhooks) {
            routes.put(webhook.path(), new Route(webhook, new ReviewRecorder(webhook.path(), registry)));
        }
    }

    Route route(String path) {
        Route route = routes.get(path);
        if (route == null) {
            throw noSuchRoute();
        }
        return route;
    }

    RefusedException noSuchRoute() {
        return new RefusedException(404, "no such webhook; use one of " + new TreeSet<>(routes.keySet()));
    }

    static Duration timeout(@Nullable String parameter) {
        if (parameter == null) {
            return DEFAULT_TIMEOUT;
        }
        Duration timeout = Durations.parse(parameter)
                .orElseThrow(() -> new RefusedException(400, "?timeout= must be a duration, such as 10s"));
        return timeout.compareTo(MAX_TIMEOUT) > 0 ? MAX_TIMEOUT : timeout;
    }

    CompletableFuture<Answer> answer(Route route, byte[] body, Caller caller) {
        long start = System.nanoTime();
        try {
            Optional<Review> small = ReviewReader.readIfSmall(body, caller.timeLeft(), route.webhook());
            return small.isPresent()
                    ? decide(route, route.webhook().rule(), small.get(), caller, start)
                    : CompletableFuture.supplyAsync(() -> answerLarge(route, body, caller, start), largeReviews);
        } catch (RefusedException e) {
            return CompletableFuture.completedFuture(malformed(route, e, start));
        }
    }

    private static Answer answerLarge(Route route, byte[] body, Caller caller, long start) {
        try {
            Webhook webhook = route.webhook();
            ReviewReader.Result read = ReviewReader.readLarge(body, caller.timeLeft(), webhook.unreadFields());
            var rule = read.oversized() ? webhook.ifOversized().orElseThrow(ReviewReader::pastALimit) : webhook.rule();
            return decide(route, rule, read.review(), caller, start).join();
        } catch (RefusedException e) {
            return malformed(route, e, start);
        }
    }

    private static CompletableFuture<Answer> decide(
            Route route, Function<Review, CompletionStage<Verdict>> rule, Review review, Caller caller, long start) {
        CompletionStage<Verdict> decision;
        try {
            decision = rule.apply(review);
        } catch (RuntimeException | Error fault) {
            decision = CompletableFuture.failedFuture(fault);
        }
        return decision.toCompletableFuture()
                .handle((verdict, fault) -> fault == null
                        ? deliver(route, review, verdict, caller, start)
                        : failed(route, review, fault, start));
    }

    private static Answer deliver(Route route, Review review, Verdict verdict, Caller caller, long start) {
        Answer answer = Answer.json(VerdictWriter.write(review, verdict));
        try {
            caller.makeRoomFor(answer);
        } catch (RefusedException noRoom) {
            route.recorder().lost(review, verdict, start);
            return noRoom.answer();
        }
        if (caller.timeLeft().compareTo(Duration.ZERO) > 0) {
            route.recorder().decided(review, verdict, start);
        } else {
            route.recorder().lost(review, verdict, start);
        }
        return answer;
    }

    private static Answer failed(Route route, Review review, Throwable thrown, long start) {
        Throwable fault =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        route.recorder().failed(review, fault, start);
        return fault instanceof RefusedException refused
                ? refused.answer()
                : Answer.text(500, "zonewarden could not decide; its log has the cause, under this request's UID");
    }

    private static Answer malformed(Route route, RefusedException cause, long start) {
        route.recorder().malformed(start);
        return cause.answer();
    }
}
