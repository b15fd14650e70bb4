package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import io.zonewarden.resilience.outage.OutageDecision;
import io.zonewarden.resilience.outage.Shifts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far one Cluster's shift has come.
 *
 * @param detail what it waits for, or why it goes no further
 * @param stuck a sentence for each workload that stays in the domain
 */
record ShiftProgress(Key cluster, State state, String detail, List<String> stuck) {
    enum State {
        /** Only in a dry run. */
        PLANNED,
        REFUSED,
        STARTING,
        MOVING,
        DONE,
        /** All that can move has moved. */
        INCOMPLETE,
        ENDED
    }

    /** @param state with the shift in its policy, before the service has seen that */
    static ShiftProgress planned(ClusterState state, String domain, Replacements replacements) {
        Optional<String> refusal = refusal(state, domain);
        if (refusal.isPresent()) {
            return new ShiftProgress(state.cluster().key(), State.REFUSED, refusal.get(), List.of());
        }
        Preview preview = new Preview(begun(state), replacements);
        String pods = state.policy().outage().leavesPods() ? "; its pods stay, as outage.pods is Leave" : "";
        return new ShiftProgress(
                state.cluster().key(),
                State.PLANNED,
                Text.count(preview.replaced(domain).size(), "worker") + " to replace" + pods,
                preview.briefWarnings());
    }

    /** The Cluster once the service has opened the shift's Outage. */
    static ClusterState begun(ClusterState state) {
        return new OutageDecision(state, DomainHealth.of(state), Optional.empty()).applied();
    }

    static Optional<String> refusal(ClusterState state, String domain) {
        if (!state.cluster().active()) {
            return Optional.of("the Cluster is paused");
        }
        return state.context().mode().assigns()
                ? new Shifts(state, DomainHealth.of(state)).whyNot(domain)
                : Optional.of("the mode is Audit or Off");
    }

    static ShiftProgress of(ClusterState state, String domain) {
        Key key = state.cluster().key();
        Optional<Outage> outage = Optional.ofNullable(state.context().outages().get(domain));
        if (state.policy().shiftOf(domain).isEmpty()
                || outage.flatMap(found -> found.status().shift())
                        .filter(OutageStatus.Shift::ended)
                        .isPresent()) {
            return new ShiftProgress(key, State.ENDED, "see zonewarden outages " + key.name(), List.of());
        }
        if (!state.context().shifted().contains(domain)) {
            Optional<String> refusal = refusal(state, domain);
            return new ShiftProgress(
                    key, refusal.isPresent() ? State.REFUSED : State.STARTING, refusal.orElse(""), List.of());
        }
        if (state.policy().outage().leavesPods()) {
            return new ShiftProgress(key, State.INCOMPLETE, "its pods stay, as outage.pods is Leave", List.of());
        }
        return outage.orElseThrow()
                .status()
                .workloads()
                .map(impact -> of(key, impact))
                .orElse(new ShiftProgress(key, State.STARTING, "", List.of()));
    }

    private static ShiftProgress of(Key cluster, WorkloadImpact impact) {
        if (!impact.lookedAfter()) {
            return new ShiftProgress(cluster, State.INCOMPLETE, impact.lines().get(0), List.of());
        }
        List<WorkloadImpact.Affected> stuck = impact.affected().stream()
                .filter(one -> !one.reason().isEmpty())
                .toList();
        boolean moving =
                impact.affected().stream().anyMatch(one -> one.reason().isEmpty() && (one.left() > 0 || one.isShort()));
        State state = moving ? State.MOVING : stuck.isEmpty() ? State.DONE : State.INCOMPLETE;
        return new ShiftProgress(
                cluster,
                state,
                state == State.DONE
                        ? ""
                        : Text.count(impact.podsLeft(), "pod") + " left, " + impact.podsMissing() + " missing",
                moving
                        ? List.of()
                        : stuck.stream().map(WorkloadImpact.Affected::describe).toList());
    }

    boolean underWay() {
        return state == State.STARTING || state == State.MOVING;
    }

    List<String> lines() {
        return Stream.concat(
                        Stream.of(cluster + ": " + label() + (detail.isEmpty() ? "" : ": " + detail)),
                        stuck.stream().map(line -> "  " + line))
                .toList();
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("namespace", cluster.namespace())
                .put("name", cluster.name())
                .put("state", label())
                .put("detail", detail);
        stuck.forEach(json.putArray("warnings")::add);
        return json;
    }

    private String label() {
        return state.name().toLowerCase(Locale.ROOT);
    }
}
