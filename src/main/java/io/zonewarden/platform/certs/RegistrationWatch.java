package io.zonewarden.platform.certs;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.text.Text;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reports a registration that is missing, or does not trust this replica's certificate. The webhooks fail open and no
 * call arrives, so nothing else would. It only reads, and so works whoever keeps the caBundle.
 */
final class RegistrationWatch {
    /** An install applies the registrations last, and a caBundle follows its certificate by some seconds. */
    static final Duration GRACE = Duration.ofSeconds(30);

    private enum Reason {
        MISSING,
        UNTRUSTED
    }

    private record Problem(Reason reason, String message) {}

    private final String name;
    private final Consumer<String> warnings;
    private final Consumer<String> recoveries;
    private volatile Optional<Problem> problem = Optional.empty();
    private Instant since = Instant.EPOCH;
    private Optional<Problem> logged = Optional.empty();

    /** @param name as kubectl takes it: mutatingwebhookconfigurations/zonewarden */
    RegistrationWatch(String name, MeterRegistry registry, Consumer<String> warnings, Consumer<String> recoveries) {
        this.name = name;
        this.warnings = warnings;
        this.recoveries = recoveries;
        for (Reason reason : Reason.values()) {
            Gauge.builder(
                            "zonewarden.registration.broken",
                            () -> problem.filter(found -> found.reason() == reason)
                                            .isPresent()
                                    ? 1
                                    : 0)
                    .description("1 while this registration is missing, or does not trust this replica's certificate")
                    .tag("registration", name.replaceFirst("webhookconfigurations/.*", ""))
                    .tag("reason", reason.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
    }

    /** @param webhooks none if the registration is missing */
    void observe(List<WebhookTrust> webhooks, List<X509Certificate> served, Instant now) {
        if (problem.isEmpty()) {
            since = now;
        }
        problem = problemOf(webhooks, served, now);
        if (problem.isEmpty() && logged.isPresent()) {
            recoveries.accept(name + " is sound again");
            logged = problem;
        } else if (!problem.equals(logged) && !now.isBefore(since.plus(GRACE))) {
            warnings.accept(Text.printable("the API server cannot call this replica through " + name + ": "
                    + problem.orElseThrow().message() + "; run zonewarden doctor"));
            logged = problem;
        }
    }

    private static Optional<Problem> problemOf(List<WebhookTrust> webhooks, List<X509Certificate> served, Instant now) {
        if (webhooks.isEmpty()) {
            return Optional.of(new Problem(Reason.MISSING, "it is missing, or has no webhooks"));
        }
        return webhooks.stream()
                .flatMap(webhook -> webhook.rejection(served, now).stream())
                .findFirst()
                .map(rejection -> new Problem(Reason.UNTRUSTED, rejection.detail()));
    }
}
