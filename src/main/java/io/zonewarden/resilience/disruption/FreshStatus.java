package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/**
 * Makes sure that a Machine's status is current before anything is lost on its word. A status does not age: it reads the
 * same when the Cluster was paused, or Cluster API has stopped, while the Node came back.
 */
final class FreshStatus {
    private static final String ASKED = "asked ";
    private static final String ANSWERED = "answered ";

    /** A controller that has only just resumed may answer from an old cache of Nodes, and then correct itself. */
    private static final Duration SETTLES = Duration.ofSeconds(5);

    private static final Duration LASTS = Duration.ofMinutes(1);

    private FreshStatus() {}

    /** If it is not yet sure, proposes the next step towards that. */
    static boolean confirm(Machine machine, Instant now, Proposal proposal) {
        proposal.recheckSoon();
        String mark = machine.annotation(Marks.RECHECK);
        Instant at = Times.parse(mark.substring(mark.indexOf(' ') + 1)).orElse(Instant.EPOCH);
        String stamp = now.truncatedTo(ChronoUnit.SECONDS).toString();
        if (!mark.isEmpty() && !machine.health().current()) {
            if (at.plus(LASTS).isBefore(now)) {
                proposal.add(OutageEvents.statusIsStale().about(machine));
            }
        } else if (at.plus(LASTS).isBefore(now) || at.isAfter(now.plus(LASTS))) {
            proposal.add(Command.silent(new Action.Recheck(machine, ASKED + stamp)));
        } else if (!mark.startsWith(ANSWERED)) {
            proposal.add(Command.silent(new Action.Annotate(machine, Map.of(Marks.RECHECK, ANSWERED + stamp))));
        } else {
            return !at.plus(SETTLES).isAfter(now);
        }
        return false;
    }
}
