package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Remembers each MachineSet's {@link ReplacementCheck} for a moment, since proposers ask for every Machine, every few seconds. */
final class RecentChecks {
    private static final Duration MEMORY = Duration.ofSeconds(5);

    private record Subject(String setUid, long generation, String question) {}

    private record Answer(Optional<String> objection, Instant until) {}

    private final Map<Subject, Answer> answers = new ConcurrentHashMap<>();

    Proposer.Replacements of(Proposer.Replacements check, Instant now) {
        return new Proposer.Replacements() {
            @Override
            public Optional<String> objection(Machine machine, MachineSet set) {
                return recall(set, "placement", now, () -> check.objection(machine, set));
            }

            @Override
            public Optional<String> versionObjection(MachineSet set) {
                return recall(set, "version", now, () -> check.versionObjection(set));
            }
        };
    }

    private Optional<String> recall(MachineSet set, String question, Instant now, Supplier<Optional<String>> ask) {
        Subject subject = new Subject(set.uid(), set.generation(), question);
        Answer answer = answers.get(subject);
        if (answer == null || answer.until().isBefore(now)) {
            answers.values().removeIf(old -> old.until().isBefore(now));
            answer = new Answer(ask.get(), now.plus(MEMORY));
            answers.put(subject, answer);
        }
        return answer.objection();
    }
}
