package io.zonewarden.podsecurity.standard;

import java.util.Optional;
import java.util.function.Predicate;

/** What single checks overlook, in one namespace. */
public interface Exemptions {
    Exemptions NONE = new Exemptions() {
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

    /** Which containers the check overlooks, if any can be. The pod's own fields are still checked. */
    Optional<Predicate<Container>> containers(Check check);
}
