package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Whether one Cluster lives through the loss of any one domain.
 *
 * @param risks worst first
 * @param largestLoss the largest share of a pool that one domain holds
 * @param domains those that it publishes or has Machines in, by name; "" for Machines in no known domain
 * @param unjudged the parts of the Cluster that the verdict does not cover
 * @param joined a sentence for each set of pools that counts as one
 * @param out the domains that are out now
 * @param delays workloads that are short for a while, and are no risk
 */
public record Survey(
        Key cluster,
        List<Risk> risks,
        Optional<Share> largestLoss,
        List<Domain> domains,
        List<String> unjudged,
        List<String> joined,
        Replacement replacement,
        List<String> out,
        Optional<Outage> lastDrill,
        List<Delay> delays) {

    /** Control planes that are not hosted. */
    private static final Set<String> WITH_MACHINES = Set.of(
            "KubeadmControlPlane",
            "RKE2ControlPlane",
            "RKEControlPlane",
            "KThreesControlPlane",
            "TalosControlPlane",
            "K0sControlPlane",
            "MicroK8sControlPlane",
            "CK8sControlPlane");

    public static final Comparator<Survey> WORST_FIRST = Comparator.comparing(Survey::verdict)
            .thenComparing(survey -> survey.worst().map(Risk::kind).orElse(Risk.Kind.QUORUM))
            .thenComparing(survey -> -survey.risks().size())
            .thenComparing(survey -> -survey.largestLoss().map(Share::percent).orElse(0))
            .thenComparing(Survey::cluster);

    /** Worst first. */
    public enum Verdict {
        NO,
        /** Its only risks are things that are not known. */
        UNKNOWN,
        YES,
        /** It has no Machines to judge, or is being deleted. */
        SKIPPED
    }

    /** What would replace the workers of a lost domain. */
    public enum Replacement {
        POLICY,
        /** Once their deletions have gone through, which they may not while the domain is dark. */
        HEALTH_CHECK,
        NOTHING;

        static Replacement of(ClusterState state) {
            boolean acts = state.context().mode().assigns();
            if (acts && state.policy().outage().replaces()) {
                return POLICY;
            }
            return (acts && state.policy().outage().holds())
                            || state.objects().healthChecks().isEmpty()
                    ? NOTHING
                    : HEALTH_CHECK;
        }
    }

    public record Share(String domain, String pool, int machines, int of) {
        public int percent() {
            return Math.round(100f * machines / of);
        }

        public String describe() {
            return machines + " of " + of + " in " + pool + " (" + percent() + "%)";
        }
    }

    public record Delay(String domain, String cause, Risk.Effect workload) {}

    public record Domain(String name, int controlPlane, int workers, boolean cordoned) {}

    public static Survey of(ClusterState state) {
        Key key = state.cluster().key();
        if (state.cluster().deleting()) {
            return new Survey(
                    key,
                    List.of(),
                    Optional.empty(),
                    List.of(),
                    List.of("being deleted"),
                    List.of(),
                    Replacement.NOTHING,
                    List.of(),
                    Optional.empty(),
                    List.of());
        }
        PlacementConstraints constraints = PlacementConstraints.of(state);
        // Members of etcd are no workers, and a dead worker stands in for nobody.
        MachineCounts counts = MachineCounts.of(state.machines().stream()
                .filter(machine -> machine.controlPlane()
                        || (!machine.etcd()
                                && !machine.node().down()
                                && !machine.health().failed()))
                .toList());
        AlikePools alike = new AlikePools(state, counts);
        List<SurveyedPool> pools = new ArrayList<>(alike.pools());
        List<String> unjudged = new ArrayList<>();
        List<Risk> missing = missingMachines(state);
        if (counts.inPool(SpreadGroup.CONTROL_PLANE) == 0
                && !WITH_MACHINES.contains(state.cluster().controlPlaneKind())) {
            unjudged.add(counts.isEmpty() && pools.isEmpty() ? "no Machines" : "hosted control plane");
        }
        // A MachinePool's zones are its provider's business, and it need not say where its instances are.
        if (pools.removeIf(pool -> !SpreadGroup.isPlacedByUs(pool.key()) && pool.in("") > 0)) {
            unjudged.add("MachinePools");
        }
        List<Risk> risks = new ArrayList<>(new Risks(
                        constraints,
                        counts,
                        Quorum.of(state.machines()),
                        pools,
                        state.context().mode().assigns())
                .find());
        risks.addAll(missing);
        return new Survey(
                key,
                risks,
                largestLoss(pools),
                domains(constraints, counts, pools),
                List.copyOf(unjudged),
                alike.joined(),
                Replacement.of(state),
                List.copyOf(DomainHealth.of(state).out(Duration.ZERO).keySet()),
                Outage.lastDrill(state.context().records().outages()),
                List.of());
    }

    /** With what its workload cluster has shown. */
    public Survey with(List<Risk> moreRisks, List<Delay> moreDelays) {
        return new Survey(
                cluster,
                Stream.concat(risks.stream(), moreRisks.stream())
                        .sorted(Risk.WORST_FIRST)
                        .toList(),
                largestLoss,
                domains,
                unjudged,
                joined,
                replacement,
                out,
                lastDrill,
                moreDelays);
    }

    public Optional<Risk> worst() {
        return risks.stream().findFirst().filter(risk -> atRisk());
    }

    public boolean atRisk() {
        return risks.stream().anyMatch(risk -> risk.kind().verdict() != Verdict.YES);
    }

    public Verdict verdict() {
        if (atRisk()) {
            return risks.get(0).kind().verdict();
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

    private static List<Risk> missingMachines(ClusterState state) {
        List<String> owners = new ArrayList<>();
        String controlPlane = state.cluster().controlPlaneKind();
        if (WITH_MACHINES.contains(controlPlane)
                && state.machines().stream().noneMatch(machine -> machine.controlPlane() || machine.etcd())) {
            owners.add("its " + controlPlane);
        }
        state.pools().stream()
                .filter(pool -> pool.desired() > 0 && pool.machinesAndDetached().isEmpty())
                .flatMap(pool -> pool.deployment().stream())
                .forEach(pool -> owners.add(pool.key().name()));
        return owners.stream()
                .map(owner -> new Risk(
                        Risk.Kind.MISSING_MACHINES, "", "no Machines of " + owner, "list them too, or wait for them"))
                .toList();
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
