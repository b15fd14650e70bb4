package io.zonewarden.admission;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.All;
import io.quarkus.runtime.Startup;
import io.zonewarden.text.Durations;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** The HTTP face of every {@link Webhook}. */
@Startup
@Singleton
@Path("/{phase}/{resource}")
public class WebhookResource {
    /** The API server's default and longest {@code timeoutSeconds}. */
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration MAX_TIMEOUT = Duration.ofSeconds(30);

    private record Route(Webhook webhook, ReviewRecorder recorder) {}

    private final Map<String, Route> routes = new TreeMap<>();

    WebhookResource(@All List<Webhook> webhooks, MeterRegistry registry) {
        for (Webhook webhook : webhooks) {
            routes.put(webhook.path(), new Route(webhook, new ReviewRecorder(webhook.path(), registry)));
        }
    }

    @POST
    public CompletionStage<RestResponse<byte[]>> review(
            @RestPath String phase, @RestPath String resource, @RestQuery @Nullable String timeout, byte[] body) {
        long start = System.nanoTime();
        Route route = routes.get("/" + phase + "/" + resource);
        if (route == null) {
            return CompletableFuture.completedFuture(text(404, "no such webhook; use one of " + routes.keySet()));
        }
        try {
            Review review = ReviewReader.read(body, timeout(timeout));
            return decide(route, review).handle((verdict, fault) -> {
                if (fault != null) {
                    route.recorder().failed(review, fault, start);
                    return text(500, "zonewarden could not decide; its log has the cause, under this request's UID");
                }
                route.recorder().decided(review, verdict, start);
                return RestResponse.ok(VerdictWriter.write(review, verdict), MediaType.APPLICATION_JSON_TYPE);
            });
        } catch (BadReviewException e) {
            route.recorder().malformed(start);
            return CompletableFuture.completedFuture(text(400, String.valueOf(e.getMessage())));
        }
    }

    private static CompletionStage<Verdict> decide(Route route, Review review) {
        try {
            return route.webhook().rule().apply(review);
        } catch (RuntimeException fault) {
            return CompletableFuture.failedFuture(fault);
        }
    }

    private static Duration timeout(@Nullable String parameter) throws BadReviewException {
        if (parameter == null) {
            return DEFAULT_TIMEOUT;
        }
        Duration timeout = Durations.parse(parameter)
                .orElseThrow(() -> new BadReviewException("?timeout= must be a duration, such as 10s"));
        return timeout.compareTo(MAX_TIMEOUT) > 0 ? MAX_TIMEOUT : timeout;
    }

    private static RestResponse<byte[]> text(int status, String message) {
        return RestResponse.ResponseBuilder.<byte[]>create(status)
                .entity((message + "\n").getBytes(StandardCharsets.UTF_8))
                .type("text/plain; charset=utf-8")
                .build();
    }
}
