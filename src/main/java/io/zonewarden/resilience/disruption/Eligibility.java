package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.policy.Mode;
import java.util.function.Supplier;

/** Whether a Machine may be disrupted now. */
public sealed interface Eligibility {
    record Allowed() implements Eligibility {}

    /** It would be, and is only reported. */
    record AuditOnly() implements Eligibility {}

    /** @param remedy "" where waiting is all that it takes */
    record Blocked(BlockReason reason, String cause, String remedy) implements Eligibility {
        public String text() {
            return remedy.isEmpty() ? cause : cause + "; " + remedy;
        }
    }

    static Eligibility allowed() {
        return new Allowed();
    }

    static Eligibility blocked(BlockReason reason, String cause) {
        return new Blocked(reason, cause, "");
    }

    static Eligibility blocked(BlockReason reason, String cause, String remedy) {
        return new Blocked(reason, cause, remedy);
    }

    static Eligibility in(Mode mode) {
        return switch (mode) {
            case ASSIGN, NEW_POOLS -> allowed();
            case AUDIT -> new AuditOnly();
            case OFF -> blocked(BlockReason.MODE_OFF, "placement is Off for it", "set another mode");
        };
    }

    /** The stricter of the two. The other is not asked once this one blocks. */
    default Eligibility and(Supplier<Eligibility> other) {
        if (this instanceof Blocked) {
            return this;
        }
        Eligibility next = other.get();
        return next instanceof Allowed ? this : next;
    }
}
