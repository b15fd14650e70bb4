package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Whether one Cluster lives through the loss of any one domain.
 *
 * @param risks worst first
 * @param largestLoss the largest share of a pool that one domain holds
 * @param domains those that it publishes or has Machines in, by name; "" for Machines in no known domain
 * @param unjudged the parts of the Cluster that the verdict does not cover
 */
public record Survey(
        Key cluster, List<Risk> risks, Optional<Share> largestLoss, List<Domain> domains, List<String> unjudged) {

    public static final Comparator<Survey> WORST_FIRST = Comparator.comparing(Survey::verdict)
            .thenComparing(survey -> survey.worst().map(Risk::kind).orElse(Risk.Kind.QUORUM))
            .thenComparing(survey -> -survey.risks().size())
            .thenComparing(survey -> -survey.largestLoss().map(Share::percent).orElse(0))
            .thenComparing(Survey::cluster);

    /** Worst first. */
    public enum Verdict {
        NO,
        /** Its only risk is Machines in no known domain. */
        UNKNOWN,
        YES,
        /** It has no Machines to judge, or is being deleted. */
        SKIPPED
    }

    public record Share(String domain, String pool, int machines, int of) {
        public int percent() {
            return Math.round(100f * machines / of);
        }

        public String describe() {
            return machines + " of " + of + " in " + pool + " (" + percent() + "%)";
        }
    }

    public record Domain(String name, int controlPlane, int workers, boolean cordoned) {}

    public static Survey of(ClusterState state) {
        Key key = state.cluster().key();
        if (state.cluster().deleting()) {
            return new Survey(key, List.of(), Optional.empty(), List.of(), List.of("being deleted"));
        }
        PlacementConstraints constraints = PlacementConstraints.of(state);
        MachineCounts counts = MachineCounts.of(state.machines());
        List<SurveyedPool> pools =
                new ArrayList<>(SurveyedPool.allOf(counts, state.objects().deployments()));
        List<String> unjudged = new ArrayList<>();
        if (counts.inPool(SpreadGroup.CONTROL_PLANE) == 0) {
            unjudged.add(counts.isEmpty() ? "no Machines" : "hosted control plane");
        }
        // A MachinePool's zones are its provider's business, and its Machines seldom say where they are.
        if (pools.removeIf(pool -> !SpreadGroup.isPlacedByUs(pool.key()) && pool.in("") > 0)) {
            unjudged.add("MachinePools");
        }
        List<Risk> risks = new Risks(
                        constraints,
                        counts,
                        Quorum.of(state.machines()),
                        pools,
                        state.context().mode().assigns())
                .find();
        return new Survey(key, risks, largestLoss(pools), domains(constraints, counts, pools), List.copyOf(unjudged));
    }

    public Optional<Risk> worst() {
        return risks.stream().findFirst();
    }

    public boolean atRisk() {
        return !risks.isEmpty();
    }

    public Verdict verdict() {
        if (atRisk()) {
            return risks.get(0).kind() == Risk.Kind.UNKNOWN_DOMAINS ? Verdict.UNKNOWN : Verdict.NO;
        }
        return domains.stream().anyMatch(domain -> domain.controlPlane() + domain.workers() > 0)
                ? Verdict.YES
                : Verdict.SKIPPED;
    }

    /** "" when there is none, or it is not known. */
    public String worstDomain() {
        return worst().map(Risk::domain)
                .or(() -> largestLoss.map(Share::domain))
                .orElse("");
    }

    private static Optional<Share> largestLoss(List<SurveyedPool> pools) {
        return pools.stream()
                .flatMap(pool -> pool.domains().stream().map(pool::shareIn))
                .max(Comparator.comparing(Share::percent).thenComparing(Share::machines));
    }

    private static List<Domain> domains(
            PlacementConstraints constraints, MachineCounts counts, List<SurveyedPool> pools) {
        Set<String> names = new TreeSet<>(constraints.cluster().domainNames());
        names.addAll(counts.spread(SpreadGroup.CONTROL_PLANE).keySet());
        pools.forEach(pool -> names.addAll(pool.spread().keySet()));
        return names.stream()
                .map(name -> new Domain(
                        name,
                        counts.inPool(SpreadGroup.CONTROL_PLANE, name),
                        pools.stream().mapToInt(pool -> pool.in(name)).sum(),
                        constraints.cordoned(name)))
                .toList();
    }
}
