package io.zonewarden.zonalpool;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Decides which children may have a new template now. The others only scale. */
final class Rollout {
    private Rollout() {}

    static List<DomainShare> pace(ZonalPool pool, DomainStates states, List<DomainShare> all) {
        List<DomainShare> shares = all.stream()
                .map(share -> whyHeld(pool, states, share)
                        .map(why -> hold(share, "RolloutHeld", why))
                        .orElse(share))
                .toList();
        if (!pool.rollsOneDomainAtATime()) {
            return shares;
        }
        // A child that is not at rest goes first: an earlier template may have broken it, and this one may repair it.
        Optional<DomainShare> turn = shares.stream()
                .filter(share -> share.child().isPresent() && !share.outdated() && !atRest(share))
                .findFirst()
                .or(() -> shares.stream().filter(Rollout::due).min(Comparator.comparing(Rollout::atRest)));
        return shares.stream()
                .map(share -> turn.filter(other -> due(share) && !other.equals(share))
                        .map(other ->
                                hold(share, "RollingOut", "until " + other.key().name() + " has rolled out"))
                        .orElse(share))
                .toList();
    }

    private static Optional<String> whyHeld(ZonalPool pool, DomainStates states, DomainShare share) {
        Child child = share.child().filter(found -> share.outdated()).orElse(null);
        if (child == null) {
            return Optional.empty();
        }
        if (share.domain().barsRollout(child)) {
            return Optional.of("while its domain is " + share.domain().state().text());
        }
        String version = new Child(share.manifest()).version();
        return pool.followsControlPlane() && !states.acts() && !child.version().equals(version)
                ? Optional.of("and does not go to " + version + ", as the mode is Audit or Off")
                : Optional.empty();
    }

    private static boolean due(DomainShare share) {
        return share.outdated() && share.heldBack().isEmpty();
    }

    private static boolean atRest(DomainShare share) {
        return share.child().filter(child -> child.isSteadyAt(child.desired())).isPresent();
    }

    private static DomainShare hold(DomainShare share, String reason, String why) {
        return share.heldBackBy(new Blocker(reason, share.key().name() + " keeps its template " + why + "."));
    }
}
