package io.zonewarden.webhook.server;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The metrics and the log line of one webhook's reviews. */
final class ReviewRecorder {
    private static final Logger LOG = Logger.getLogger("io.zonewarden.decisions");
    private static final int MAX_LOGGED_DETAIL = 2_000;

    private enum Outcome {
        ALLOWED(500),
        PATCHED(500),
        DENIED(10),
        MALFORMED(0),
        ERROR(3),
        LOST(10);

        private final String label = name().toLowerCase(Locale.ROOT);

        /** In each period of a {@link LogLimiter}. Denials and errors repeat, as controllers retry them. */
        private final int logLines;

        Outcome(int logLines) {
            this.logLines = logLines;
        }
    }

    private final String path;
    private final List<Counter> reviews;
    private final List<LogLimiter> logLimiters = Arrays.stream(Outcome.values())
            .map(outcome -> new LogLimiter(outcome.logLines))
            .toList();
    private final Timer latency;

    ReviewRecorder(String path, MeterRegistry registry) {
        this.path = path;
        this.reviews = Arrays.stream(Outcome.values())
                .map(outcome -> Counter.builder("zonewarden.reviews")
                        .description("Admission reviews, by webhook and outcome")
                        .tags("webhook", path, "outcome", outcome.label)
                        .register(registry))
                .toList();
        this.latency = Timer.builder("zonewarden.review.duration")
                .description("Time from a review's body to its verdict")
                .tag("webhook", path)
                .serviceLevelObjectives(LongStream.of(1, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry);
    }

    void decided(Review review, Verdict verdict, long startNanos) {
        Outcome outcome = outcome(verdict);
        count(outcome, startNanos);
        boolean uneventful = outcome == Outcome.ALLOWED && verdict.warnings().isEmpty();
        log(uneventful ? Logger.Level.DEBUG : Logger.Level.INFO, review, outcome, () -> detail(verdict), null);
    }

    /** The caller never got this verdict, so the registration's failurePolicy decided. */
    void lost(Review review, Verdict verdict, long startNanos) {
        count(Outcome.LOST, startNanos);
        log(Logger.Level.WARN, review, Outcome.LOST, () -> detail(verdict), null);
    }

    void failed(Review review, Throwable fault, long startNanos) {
        count(Outcome.ERROR, startNanos);
        boolean expected = fault instanceof RefusedException;
        log(
                Logger.Level.ERROR,
                review,
                Outcome.ERROR,
                () -> expected ? " detail=" + fault.getMessage() : "",
                expected ? null : fault);
    }

    void malformed(long startNanos) {
        count(Outcome.MALFORMED, startNanos);
    }

    @SuppressWarnings("EnumOrdinal")
    private void count(Outcome outcome, long startNanos) {
        reviews.get(outcome.ordinal()).increment();
        latency.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
    }

    /** Whoever asks for debug logs gets every line. */
    @SuppressWarnings("EnumOrdinal")
    private void log(
            Logger.Level level, Review review, Outcome outcome, Supplier<String> detail, @Nullable Throwable fault) {
        if (!LOG.isEnabled(level)) {
            return;
        }
        OptionalLong suppressed = LOG.isDebugEnabled()
                ? OptionalLong.of(0)
                : logLimiters.get(outcome.ordinal()).tryLog(System.nanoTime());
        suppressed.ifPresent(count -> LOG.log(
                level, describe(review, outcome) + (count > 0 ? " suppressed=" + count : "") + detail.get(), fault));
    }

    private static Outcome outcome(Verdict verdict) {
        if (verdict.outcome() instanceof Verdict.Allowed allowed) {
            return allowed.patch().isEmpty() ? Outcome.ALLOWED : Outcome.PATCHED;
        }
        return Outcome.DENIED;
    }

    private String describe(Review review, Outcome outcome) {
        return Text.printable("uid=" + review.uid() + " webhook=" + path + " operation=" + review.operation() + " kind="
                + review.kind() + " object=" + review.key() + (review.dryRun() ? " dryRun=true" : "") + " outcome="
                + outcome.label);
    }

    private static String detail(Verdict verdict) {
        String detail = verdict.outcome() instanceof Verdict.Denied denied
                ? denied.message()
                : String.join(
                        "; ", verdict.warnings().isEmpty() ? verdict.audit().values() : verdict.warnings());
        return detail.isEmpty() ? "" : " detail=" + Text.printable(Text.truncate(detail, MAX_LOGGED_DETAIL));
    }
}
