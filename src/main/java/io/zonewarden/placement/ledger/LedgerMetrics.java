package io.zonewarden.placement.ledger;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

public final class LedgerMetrics {
    private final Counter written;
    private final Counter conflicts;
    private final Counter corrupt;
    private final Counter full;
    private final Counter unavailable;

    public LedgerMetrics(MeterRegistry registry) {
        written = writes(registry, "written");
        conflicts = writes(registry, "conflict");
        full = fallbacks(registry, "full");
        unavailable = fallbacks(registry, "unavailable");
        corrupt = Counter.builder("zonewarden.ledger.corruptions")
                .description("Ledgers that were replaced or deleted because they could not be read")
                .register(registry);
    }

    void wrote(boolean won) {
        (won ? written : conflicts).increment();
    }

    void corrupt() {
        corrupt.increment();
    }

    void fellBack(boolean ledgerFull) {
        (ledgerFull ? full : unavailable).increment();
    }

    private static Counter writes(MeterRegistry registry, String result) {
        return Counter.builder("zonewarden.ledger.writes")
                .description("Compare-and-swap writes of a ledger")
                .tag("result", result)
                .register(registry);
    }

    private static Counter fallbacks(MeterRegistry registry, String reason) {
        return Counter.builder("zonewarden.ledger.fallbacks")
                .description("Placements decided from this replica's knowledge alone")
                .tag("reason", reason)
                .register(registry);
    }
}
