package io.zonewarden.webhook.podsecurity.standard;

import java.util.Optional;
import java.util.function.Predicate;

/** The exemptions from single checks that hold in one namespace. */
public interface ExemptChecks {
    ExemptChecks NONE = new ExemptChecks() {
        @Override
        public boolean coversPod(Check check) {
            return false;
        }

        @Override
        public Optional<Predicate<Container>> containers(Check check) {
            return Optional.empty();
        }
    };

    boolean coversPod(Check check);

    /** Matches the containers that are exempt from the check, if any are. The pod's own fields are still checked. */
    Optional<Predicate<Container>> containers(Check check);
}
