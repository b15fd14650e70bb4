package io.zonewarden.webhook.podsecurity;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Every series is registered at the start, so a review only increments. */
final class PodSecurityMetrics {
    /** What became of a pod or workload, and of a violation. */
    enum Outcome {
        ALLOWED,
        AUDITED,
        WARNED,
        DENIED;

        private String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Series(Counter evaluations, Map<Check, Counter> violations) {}

    private final Map<Level, Map<Outcome, Series>> series = new EnumMap<>(Level.class);
    private final Map<PodDefault, Counter> defaults = new EnumMap<>(PodDefault.class);
    private final Counter exemptions;

    PodSecurityMetrics(MeterRegistry registry) {
        for (Level level : Level.values()) {
            Map<Outcome, Series> byOutcome = new EnumMap<>(Outcome.class);
            for (Outcome outcome : Outcome.values()) {
                if (level != Level.PRIVILEGED || outcome == Outcome.ALLOWED) {
                    byOutcome.put(outcome, register(registry, level, outcome));
                }
            }
            series.put(level, byOutcome);
        }
        for (PodDefault value : PodDefault.values()) {
            defaults.put(
                    value,
                    Counter.builder("zonewarden.pod.security.defaults")
                            .description("Fields filled in on containers, by the check that asks for them")
                            .tag("check", value.check().id())
                            .register(registry));
        }
        exemptions = Counter.builder("zonewarden.pod.security.exemptions")
                .description("Pods and workloads that were not checked, for their namespace, user or runtime class")
                .register(registry);
    }

    void evaluated(Level level, Outcome outcome, List<Violation> violations) {
        Series counters =
                Objects.requireNonNull(Objects.requireNonNull(series.get(level)).get(outcome));
        counters.evaluations().increment();
        for (Violation violation : violations) {
            Objects.requireNonNull(counters.violations().get(violation.check())).increment();
        }
    }

    void defaulted(Defaults added) {
        added.additions()
                .forEach(addition ->
                        Objects.requireNonNull(defaults.get(addition.value())).increment());
    }

    void exempted() {
        exemptions.increment();
    }

    private static Series register(MeterRegistry registry, Level level, Outcome outcome) {
        Map<Check, Counter> violations = new EnumMap<>(Check.class);
        for (Check check : Check.values()) {
            if (outcome != Outcome.ALLOWED && !check.level().stricterThan(level)) {
                violations.put(
                        check,
                        Counter.builder("zonewarden.pod.security.violations")
                                .description("Failed pod security checks, by check, level and outcome")
                                .tags("check", check.id(), "level", level.toString(), "outcome", outcome.label())
                                .register(registry));
            }
        }
        Counter evaluations = Counter.builder("zonewarden.pod.security.evaluations")
                .description("Pods and workloads held to a pod security level, by level and outcome")
                .tags("level", level.toString(), "outcome", outcome.label())
                .register(registry);
        return new Series(evaluations, violations);
    }
}
