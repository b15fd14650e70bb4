package io.zonewarden.resilience.scaledown;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts what balanced scale-down does. */
record MarkCounters(Counter marked, Counter unmarked, Counter audited, Counter failures, Counter misses) {
    MarkCounters(MeterRegistry registry) {
        this(
                marks(registry, "marked"),
                marks(registry, "unmarked"),
                marks(registry, "audited"),
                Counter.builder("zonewarden.scale.down.failures")
                        .description("Scale-downs that went ahead without all of their marks")
                        .register(registry),
                Counter.builder("zonewarden.scale.down.misses")
                        .description("Machines that were deleted in place of one that we had marked")
                        .register(registry));
    }

    private static Counter marks(MeterRegistry registry, String action) {
        return Counter.builder("zonewarden.scale.down.marks")
                .description("Marks for deletion that were written, withdrawn, or only reported")
                .tag("action", action)
                .register(registry);
    }
}
