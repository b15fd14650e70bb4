package io.zonewarden.cluster.records;

import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicySource;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What has become of an {@link Outage}.
 *
 * @param phaseSince when it entered its phase
 * @param back when its domain was last found to work. Nodes that died before that are no news
 * @param terms the policy's, when it last asked us to act
 * @param shift while a policy asks for one
 * @param pools how many workers each pool that it hit had desired
 * @param replacements by name, with their pools
 * @param workloads empty unless a policy has asked for its pods to be looked after
 */
public record OutageStatus(
        Phase phase,
        Instant phaseSince,
        Optional<Instant> back,
        Optional<Terms> terms,
        Optional<Shift> shift,
        Map<String, Integer> pools,
        List<Original> originals,
        Map<String, String> replacements,
        Shortage shortage,
        Optional<WorkloadImpact> workloads,
        List<Step> timeline) {
    /** The most pools, originals and replacements that it names. */
    public static final int MAX_NAMES = 100;

    public static final int MAX_STEPS = 40;
    public static final int MAX_MESSAGE = 300;

    public enum Phase {
        OUT,
        /** The domain works, and Machines there are still held or detached. */
        RECOVERING,
        OVER
    }

    /**
     * A worker that died with the domain.
     *
     * @param left when its pool began to replace it
     */
    public record Original(String name, String pool, State state, Optional<Instant> left) {
        public enum State {
            DOWN,
            HELD,
            DETACHED,
            RETURNED,
            DELETED
        }
    }

    /**
     * How long workers, or pods, have been missing.
     *
     * @param missing how many are now
     * @param before the length of the shortages that are over
     * @param since when the present one began
     */
    public record Shortage(int missing, Duration before, Optional<Instant> since) {
        public static final Shortage NONE = new Shortage(0, Duration.ZERO, Optional.empty());

        public Duration total(Instant now) {
            return before.plus(Duration.between(since.orElse(now), now));
        }

        /** @param began when, if nothing was missing before */
        public Shortage of(int count, Instant began) {
            return new Shortage(count, before, since.or(() -> Optional.of(began)));
        }

        public Shortage ended(Instant now) {
            return new Shortage(0, total(now), Optional.empty());
        }
    }

    /**
     * @param terms which shift it is, so that one which has been ended does not begin again
     * @param ended by a real outage elsewhere or by a person, though the policy still asks for it
     */
    public record Shift(String terms, Instant since, boolean ended) {}

    public record Step(Instant time, String step, String message) {
        public Step {
            message = Text.truncate(Text.printable(message), MAX_MESSAGE);
        }
    }

    /** @param sources the names of the policies that applied */
    public record Terms(
            PlacementPolicy.OutageSpec.Action action, Duration after, Duration keepFor, List<String> sources) {
        public static Terms of(PlacementPolicy policy) {
            PlacementPolicy.OutageSpec spec = policy.outage();
            return new Terms(
                    spec.action(),
                    spec.after().truncatedTo(ChronoUnit.SECONDS),
                    spec.keepFor().truncatedTo(ChronoUnit.SECONDS),
                    policy.sources().stream()
                            .map(PolicySource::name)
                            .limit(MAX_NAMES)
                            .toList());
        }

        /** None of those policies has vanished, so any change is one that a person has made. */
        public boolean sourcesRemainIn(PlacementPolicy policy) {
            return of(policy).sources().containsAll(sources);
        }
    }

    public OutageStatus withShift(Optional<Shift> other) {
        return new OutageStatus(
                phase, phaseSince, back, terms, other, pools, originals, replacements, shortage, workloads, timeline);
    }

    static OutageStatus opened(Instant since, String step, String evidence) {
        return new OutageStatus(
                Phase.OUT,
                since,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Map.of(),
                List.of(),
                Map.of(),
                Shortage.NONE,
                Optional.empty(),
                List.of(new Step(since, step, evidence)));
    }
}
