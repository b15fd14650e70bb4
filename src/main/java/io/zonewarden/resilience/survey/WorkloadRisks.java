package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import io.zonewarden.resilience.workloads.LossForecast;
import io.zonewarden.resilience.workloads.NodeDomains;
import io.zonewarden.resilience.workloads.Obstacle;
import io.zonewarden.resilience.workloads.Workload;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadName;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which of a Cluster's applications go down or stay short with each domain, if that goes dark and stays so. */
public final class WorkloadRisks {
    private static final Pattern ESSENTIAL =
            Pattern.compile("(?i).*(coredns|kube-dns|ingress|traefik|envoy|gateway|haproxy|contour|router-default).*");
    private static final String SPREAD = "topologySpreadConstraints on topology.kubernetes.io/zone";

    private final List<Risk> risks = new ArrayList<>();
    private final List<Survey.Delay> delays = new ArrayList<>();
    private final ClusterState state;
    private final WorkloadSnapshot snapshot;
    private final boolean movesPods;

    private WorkloadRisks(ClusterState state, WorkloadSnapshot snapshot) {
        this.state = state;
        this.snapshot = snapshot;
        this.movesPods =
                state.policy().outage().movesPods() && state.context().mode().assigns();
    }

    public static Survey survey(ClusterState state, WorkloadAccess access) {
        Survey ofMachines = Survey.of(state);
        if (state.cluster().deleting()) {
            return ofMachines;
        }
        List<String> known = Stream.concat(
                        state.cluster().domainNames().stream(),
                        state.machines().stream().map(Machine::zone))
                .filter(zone -> !zone.isEmpty())
                .distinct()
                .toList();
        try {
            WorkloadRisks found = new WorkloadRisks(
                    state,
                    access.visit(
                            state.cluster().key(),
                            workload -> WorkloadSnapshot.read(workload.fromServerCache(), known)));
            found.judgeAll();
            return ofMachines.with(found.risks, found.delays);
        } catch (WorkloadUnreachableException e) {
            return ofMachines.with(
                    List.of(new Risk(Risk.Kind.WORKLOADS_UNREAD, "", "workloads not read", e.getMessage())), List.of());
        }
    }

    private void judgeAll() {
        NodeDomains domains = new NodeDomains(state, snapshot);
        Set<String> occupied = snapshot.nodes().stream()
                .map(node -> domains.of(node.name()))
                .collect(Collectors.toCollection(TreeSet::new));
        if (occupied.remove("")) {
            risks.add(new Risk(
                    Risk.Kind.UNKNOWN_DOMAINS,
                    "",
                    "Nodes in no known domain",
                    "label them topology.kubernetes.io/zone"));
        }
        Preview preview = new Preview(state, Replacements.unchecked());
        for (String domain : occupied) {
            LossForecast forecast = new LossForecast(state, snapshot, domain, preview.replacedIfLost(domain), false);
            int workersMissing = forecast.workersMissing();
            for (LossForecast.Fate fate : forecast.fates()) {
                if (!fate.workload().name().kind().equals("Job")) {
                    judge(fate, domain, workersMissing);
                }
                forecast.blockingBudget(fate)
                        .ifPresent(budget -> risks.add(new Risk(
                                Risk.Kind.BLOCKING_BUDGET,
                                domain,
                                budget.cause(),
                                budget.kind().remedy(),
                                effect(fate, false, true, "a drain would hang"))));
            }
        }
    }

    private void judge(LossForecast.Fate fate, String domain, int workersMissing) {
        Workload workload = fate.workload();
        int left = workload.ready() - fate.lost().size();
        boolean losesMajority = workload.name().kind().equals("StatefulSet")
                && workload.desired() >= 3
                && left * 2 <= workload.desired();
        boolean down = left == 0 || losesMajority;
        Optional<Obstacle> obstacle = obstacle(fate);
        if (obstacle.isPresent()) {
            Obstacle found = obstacle.get();
            String remedy = found.kind() == Obstacle.Kind.NO_ROOM
                    ? "add " + Text.count(workersMissing, "worker") + " in the other domains"
                            + (state.policy().outage().replaces() ? "" : ", or set outage.action: Replace")
                    : found.kind().remedy();
            risks.add(new Risk(
                    kindOf(found),
                    domain,
                    found.cause(),
                    remedy,
                    effect(fate, down, false, "until " + domain + " returns")));
            return;
        }
        if (fate.needsLabelsOff() && !movesPods) {
            risks.add(new Risk(
                    Risk.Kind.HARD_SPREAD,
                    domain,
                    "its DoNotSchedule spread goes on counting dead Nodes",
                    "set nodeTaintsPolicy: Honor in it, or outage.action: Replace in the policy",
                    effect(fate, down, false, "until those Nodes return or are deleted")));
            return;
        }
        boolean fenced = fate.lost().stream().anyMatch(snapshot::needsFence);
        boolean recovers =
                !fenced || (movesPods && state.policy().outage().fence() == PlacementPolicy.OutageSpec.Fence.ALWAYS);
        Optional<Risk.Effect> effect = effect(fate, down, recovers, recovers ? untilMoved() : untilFenced());
        if (workload.desired() == 1) {
            risks.add(new Risk(
                    Risk.Kind.SINGLE_REPLICA, domain, "it has one replica", "run two, with " + SPREAD, effect));
        } else if (down) {
            risks.add(new Risk(
                    left == 0 ? Risk.Kind.WORKLOAD_IN_ONE_DOMAIN : Risk.Kind.MAJORITY_IN_ONE_DOMAIN,
                    domain,
                    fate.lost().size() + " of its " + workload.ready() + " Ready pods are there",
                    "add " + SPREAD,
                    effect));
        } else if (fenced || fate.needsLabelsOff()) {
            delays.add(new Survey.Delay(
                    domain,
                    fenced
                            ? "its pod must be known to have stopped"
                            : "the policy takes the domain out of its hard spread",
                    effect.orElseThrow()));
        }
    }

    private Optional<Obstacle> obstacle(LossForecast.Fate fate) {
        return fate.obstacle()
                .or(() -> fate.lost().stream()
                        .filter(pod -> pod.scheduling().waitsForItsNode())
                        .findFirst()
                        .map(pod -> Obstacle.TOLERATES));
    }

    private String untilMoved() {
        return movesPods
                ? "for about " + Text.duration(state.policy().outage().after()) + ", until its pods are moved"
                : "for about 6m, until Kubernetes evicts its pods";
    }

    private String untilFenced() {
        boolean safe = movesPods && state.policy().outage().fence() == PlacementPolicy.OutageSpec.Fence.SAFE;
        return safe
                ? "until the cloud says that its Node is off or gone, or you run zonewarden fence"
                : "until its Node returns or is deleted";
    }

    private static Optional<Risk.Effect> effect(LossForecast.Fate fate, boolean down, boolean recovers, String lasts) {
        WorkloadName name = fate.workload().name();
        return Optional.of(
                new Risk.Effect(name.toString(), ESSENTIAL.matcher(name.name()).matches(), down, recovers, lasts));
    }

    private static Risk.Kind kindOf(Obstacle obstacle) {
        return switch (obstacle.kind()) {
            case ZONAL_VOLUME -> Risk.Kind.ZONAL_VOLUME;
            case LOCAL_VOLUME -> Risk.Kind.LOCAL_VOLUME;
            case NODE_SELECTOR -> Risk.Kind.NODE_SELECTOR;
            case ANTI_AFFINITY -> Risk.Kind.ANTI_AFFINITY;
            case AFFINITY -> Risk.Kind.POD_AFFINITY;
            case MIN_DOMAINS -> Risk.Kind.MIN_DOMAINS;
            case SPREAD -> Risk.Kind.HARD_SPREAD;
            case NO_ROOM -> Risk.Kind.NO_ROOM_FOR_PODS;
            case NO_CONTROLLER -> Risk.Kind.NO_CONTROLLER;
            case TOLERATION, NEEDS_FENCE -> Risk.Kind.TOLERATION;
            case BUDGET -> Risk.Kind.BLOCKING_BUDGET;
        };
    }
}
