package io.zonewarden.admission;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jboss.logging.Logger;

/** The metrics and the log line of one webhook's reviews. */
final class ReviewRecorder {
    private static final Logger LOG = Logger.getLogger("io.zonewarden.decisions");
    private static final int MAX_LOGGED_DETAIL = 2_000;

    private enum Outcome {
        ALLOWED,
        PATCHED,
        DENIED,
        MALFORMED,
        ERROR;

        private final String label = name().toLowerCase(Locale.ROOT);
    }

    private final String path;
    private final List<Counter> reviews;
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
        Logger.Level level = uneventful ? Logger.Level.DEBUG : Logger.Level.INFO;
        if (LOG.isEnabled(level)) {
            LOG.log(level, describe(review, outcome) + detail(verdict));
        }
    }

    void failed(Review review, Throwable fault, long startNanos) {
        count(Outcome.ERROR, startNanos);
        LOG.error(describe(review, Outcome.ERROR), fault);
    }

    void malformed(long startNanos) {
        count(Outcome.MALFORMED, startNanos);
    }

    @SuppressWarnings("EnumOrdinal")
    private void count(Outcome outcome, long startNanos) {
        reviews.get(outcome.ordinal()).increment();
        latency.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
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
