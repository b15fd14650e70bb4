package io.zonewarden.cluster.domains;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Since when a Cluster has not published the domains that its workers are still in. Some providers drop a domain on a
 * passing error, so one counts as removed only after a grace period.
 */
public final class VanishedDomains {
    /** The end is stored too, so that a command needs no setting to agree with the service. */
    record Absence(Instant since, Instant graceEnds) {}

    static final RecordKind<Map<String, Absence>> RECORDS =
            ClusterRecords.VANISHED.as(VanishedDomains::read, VanishedDomains::write);

    private VanishedDomains() {}

    public static Duration gracePeriod(Environment environment) {
        return environment.duration("ZONEWARDEN_DOMAIN_GRACE_PERIOD", Duration.ofHours(1));
    }

    /** The domains whose grace period is over. One that no record names has only just vanished. */
    public static Set<String> goneIn(ClusterContext context) {
        return context.recorded(RECORDS).orElse(Map.of()).entrySet().stream()
                .filter(entry -> !context.now().isBefore(entry.getValue().graceEnds()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** What the record should hold now. A Machine whose template names its domain is never moved, so it is left out. */
    static Map<String, Absence> in(ClusterState state, Duration gracePeriod) {
        List<String> published = state.cluster().domainNames();
        Map<String, Absence> before = state.context().recorded(RECORDS).orElse(Map.of());
        List<MachineSet> pinned = state.sets().stream()
                .filter(set -> !set.template().domain().isEmpty())
                .toList();
        Map<String, Absence> absences = new TreeMap<>();
        state.machines().stream()
                .filter(machine -> !published.isEmpty() && !published.contains(machine.zone()))
                .filter(machine -> machine.role() == Machine.Role.WORKER
                        && !machine.zone().isEmpty()
                        && pinned.stream().noneMatch(set -> set.owns(machine)))
                .forEach(machine -> {
                    Instant since = Optional.ofNullable(before.get(machine.zone()))
                            .map(Absence::since)
                            .orElse(state.now().truncatedTo(ChronoUnit.SECONDS));
                    absences.put(machine.zone(), new Absence(since, since.plus(gracePeriod)));
                });
        return absences;
    }

    private static ObjectNode write(Map<String, Absence> absences) {
        ObjectNode domains = Json.object();
        absences.forEach((domain, absence) -> domains.putObject(domain)
                .put("since", absence.since().toString())
                .put("graceEnds", absence.graceEnds().toString()));
        return Json.object().put("domains", domains.toString());
    }

    private static Optional<Map<String, Absence>> read(JsonNode data) {
        Map<String, Absence> absences = new TreeMap<>();
        try {
            Json.parse(Json.text(data, "domains"))
                    .forEachEntry((domain, entry) -> Json.instant(entry.path("since"))
                            .flatMap(since ->
                                    Json.instant(entry.path("graceEnds")).map(end -> new Absence(since, end)))
                            .ifPresent(absence -> absences.put(domain, absence)));
            return Optional.of(absences);
        } catch (UncheckedIOException notJson) {
            return Optional.empty();
        }
    }
}
