package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Chooses the domain of one new Machine.
 *
 * <p>The revision comes first, because it is what remains after a rollout. The pool breaks ties, then the domain that
 * the rollout empties next, then the Cluster as a whole, so that many small pools do not all start in one domain.
 */
public final class PlacementRule {
    private static final int MAX_REASON = 500;

    private record Criterion(String wording, Comparator<String> order) {}

    private final PlacementConstraints constraints;
    private final SpreadGroup group;
    private final List<MachineCounts> counted;
    private final Map<String, String> closed = new TreeMap<>();
    private final Map<String, String> avoided = new TreeMap<>();
    private final List<String> open = new ArrayList<>();

    /** @param counted added up: the stored Machines, say, and the reserved ones */
    public PlacementRule(
            PlacementConstraints constraints, SpreadGroup group, List<MachineCounts> counted, Instant now) {
        this.constraints = constraints;
        this.group = group;
        this.counted = counted;
        for (String domain : constraints.domainsFor(group.pool())) {
            if (group.controlPlane()
                    && constraints.policy().steersControlPlane()
                    && constraints.whySteered(domain, now).isEmpty()) {
                open.add(domain);
            } else if (constraints.cordoned(domain)) {
                closed.put(domain, "is cordoned");
            } else if (constraints.full(group.pool(), domain, sum(counts -> counts.workersIn(domain)))) {
                closed.put(
                        domain,
                        "is at its cap of "
                                + constraints.policy().domain(domain).maxMachines());
            } else {
                open.add(domain);
                backOff(domain, now).ifPresent(why -> avoided.put(domain, why));
            }
        }
    }

    /** The open domains less the backed-off. If that leaves none, those that are not out, and failing that all. */
    public List<String> eligible() {
        // A Machine in a dead domain would hang there, and keep its place after a domain that works has been opened.
        if (open.stream().allMatch(this::isOut) && !closed.keySet().stream().allMatch(this::isOut)) {
            return List.of();
        }
        List<String> eligible = open.stream()
                .filter(domain -> ignoresBackOff() ? !isOut(domain) : !avoided.containsKey(domain))
                .toList();
        return eligible.isEmpty() ? List.copyOf(open) : eligible;
    }

    public Choice choose() {
        // Its original still serves, so this Machine may try even a domain that is out.
        Optional<Detachment> restore = constraints
                .restoreIn(group.pool())
                .filter(move -> open.contains(move.to())
                        && counted.stream().noneMatch(counts -> counts.anyCreatedSince(move.to(), move.since())));
        if (restore.isPresent()) {
            return placed(restore.get().to(), "the pool has lost a worker there");
        }
        List<String> eligible = eligible();
        if (eligible.isEmpty()) {
            return noDomain();
        }
        List<String> tied = eligible;
        String wording = "the only eligible domain";
        for (Criterion criterion : criteria()) {
            if (tied.size() > 1) {
                String best = tied.stream().min(criterion.order()).orElseThrow();
                tied = tied.stream()
                        .filter(domain -> criterion.order().compare(domain, best) == 0)
                        .toList();
                wording = criterion.wording();
            }
        }
        return placed(tied.get(0), wording);
    }

    /** A choice made on other grounds, explained with the same counts. */
    public Choice.Placed placed(String domain, String wording) {
        String reason = domain + ": " + wording + " (" + counts() + ")"
                + (closed.isEmpty() ? "" : "; " + describe(closed))
                + (avoided.isEmpty() ? "" : "; " + describe(avoided))
                + (ignoresBackOff() ? "; back-off ignored, as it leaves no domain" : "");
        return new Choice.Placed(domain, Text.truncate(Text.printable(reason), MAX_REASON));
    }

    private List<Criterion> criteria() {
        return List.of(
                new Criterion("fewest Machines of this revision", Comparator.comparing(this::revisionLoad)),
                new Criterion("fewest Machines of this pool", Comparator.comparing(this::poolLoad)),
                new Criterion("tied, and holds the pool's oldest Machine", Comparator.comparing(this::oldest)),
                new Criterion("tied, and fewest Machines in the Cluster", Comparator.comparing(this::inCluster)),
                new Criterion("tied, and first by name", Comparator.naturalOrder()));
    }

    private Choice noDomain() {
        String cluster = constraints.cluster().key().toString();
        if (closed.isEmpty() && constraints.poolDomains().containsKey(group.pool())) {
            return new Choice.Unplaced("Cluster " + cluster + " publishes none of the domains in " + Marks.DOMAINS
                    + "; use some of " + Text.list(constraints.cluster().domainNames()));
        }
        if (closed.isEmpty()) {
            return new Choice.Unplaced("Cluster " + cluster + " publishes no failure domain"
                    + (group.controlPlane() ? " with controlPlane: true" : ""));
        }
        return new Choice.Refused(
                constraints.policy().closers(closed.keySet()) + " leaves no failure domain: " + describe(closed)
                        + open.stream()
                                .map(domain -> ", " + domain + " " + avoided.get(domain))
                                .collect(Collectors.joining())
                        + ". Uncordon a domain or raise its maxMachines in spec.domains");
    }

    private Optional<String> backOff(String domain, Instant now) {
        if (isOut(domain)) {
            return constraints.whyOut(domain);
        }
        for (BackOff backOff : constraints.backOffs(group.pool(), domain)) {
            // A control plane waits for ever on a Machine that does not launch, so one that we steer is
            // never the trial.
            if (group.controlPlane() && constraints.policy().steersControlPlane()) {
                return Optional.of("is backed off");
            }
            // Creation times are whole seconds.
            Instant until = backOff.until().truncatedTo(ChronoUnit.SECONDS);
            if (now.isBefore(backOff.until())) {
                return Optional.of("backs off until " + until);
            }
            // This Machine probably replaces one that failed. As a trial it could fail again, and never reach a domain
            // that works.
            if (constraints.policy().outage().replaces()
                    && (!constraints.out().isEmpty()
                            || constraints.backOffs().stream()
                                    .anyMatch(other -> other.binds(group.pool()) && now.isBefore(other.until())))) {
                return Optional.of("is not tried while another domain backs off");
            }
            if (counted.stream().anyMatch(counts -> counts.anyCreatedSince(domain, until))) {
                return Optional.of("backs off while one Machine tries it");
            }
        }
        return Optional.empty();
    }

    private boolean isOut(String domain) {
        return constraints.isOut(domain);
    }

    private boolean ignoresBackOff() {
        return avoided.size() == open.size();
    }

    private WeightedCount revisionLoad(String domain) {
        return new WeightedCount(
                sum(counts -> counts.inRevision(group, domain)), constraints.weight(group.pool(), domain));
    }

    private WeightedCount poolLoad(String domain) {
        return new WeightedCount(
                sum(counts -> counts.inPool(group.pool(), domain)), constraints.weight(group.pool(), domain));
    }

    private int inCluster(String domain) {
        return sum(counts -> counts.inCluster(domain));
    }

    private CreationOrder oldest(String domain) {
        return counted.stream()
                .flatMap(counts -> counts.oldest(group.pool(), domain))
                .min(Comparator.naturalOrder())
                .orElse(new CreationOrder(Instant.MAX, ""));
    }

    private int sum(ToIntFunction<MachineCounts> count) {
        int sum = 0;
        for (MachineCounts counts : counted) {
            sum += count.applyAsInt(counts);
        }
        return sum;
    }

    /** A wider scope is shown only where it adds something. */
    private String counts() {
        String revision = counts(this::revisionLoad);
        String pool = counts(this::poolLoad);
        String cluster = counts(this::inCluster);
        return "revision " + revision + (pool.equals(revision) ? "" : "; pool " + pool)
                + (cluster.equals(pool) ? "" : "; cluster " + cluster);
    }

    private String counts(Function<String, Object> count) {
        return open.stream().map(domain -> domain + "=" + count.apply(domain)).collect(Collectors.joining(" "));
    }

    private static String describe(Map<String, String> states) {
        return states.entrySet().stream()
                .map(state -> state.getKey() + " " + state.getValue())
                .collect(Collectors.joining(", "));
    }
}
