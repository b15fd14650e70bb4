package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cli.common.SelectorOption;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Threads;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code cordon}, {@code drain}, {@code shift} and {@code uncordon} share: which domain of which Clusters, and the answer. */
final class CordonOptions {
    private static final Duration MIN_PAUSE = Duration.ofSeconds(2);

    private final Set<String> warned = new HashSet<>();
    private Optional<Boolean> leader = Optional.empty();

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private OutputOption output = new OutputOption();

    @Mixin
    private SelectorOption selector = new SelectorOption();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Parameters(index = "0", arity = "0..1", paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String clusterName = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "DOMAIN", description = "One of its failure domains.")
    private String clusterDomain = "";

    @Option(
            names = "--fleet",
            paramLabel = "DOMAIN",
            description = "In place of CLUSTER DOMAIN: this domain of all Clusters, or of those that -l and -n select.")
    private String fleetDomain = "";

    String domain() {
        return isFleet() ? fleetDomain : clusterDomain;
    }

    boolean isFleet() {
        return !fleetDomain.isEmpty();
    }

    LiveClusters live() {
        return LiveClusters.forCommand(connection.api(), service.name());
    }

    CordonTarget target() {
        LabelSelector labels = selector.get();
        if (isFleet() ? !clusterName.isEmpty() : clusterDomain.isEmpty() || !labels.selectsAll()) {
            throw new CommandFailure("give either CLUSTER DOMAIN, or --fleet DOMAIN [-l SELECTOR]");
        }
        // Neither the records nor the settings bear on a policy.
        LiveClusters policies = new LiveClusters(connection.api(), "", Settings.DEFAULT, Clock.systemUTC());
        return isFleet()
                ? new FleetTarget(policies, labels, connection.givenNamespace().orElse(""), this::warn)
                : new ClusterTarget(policies, new Key(connection.namespace(), clusterName), this::warn);
    }

    /** The target's Clusters that have the domain, with their Machines and records. */
    List<ClusterState> states(CordonTarget target) {
        return live().readAll(target.selection(), this::warn).stream()
                .filter(state ->
                        target.includes(state.cluster()) && !state.cluster().deleting() && state.has(domain()))
                .toList();
    }

    /** Fails unless one of the Clusters has the domain. */
    void requireDomain(List<ClusterContext> contexts) {
        List<Cluster> clusters = contexts.stream().map(ClusterContext::cluster).toList();
        List<String> published = Cluster.domainNamesOf(clusters);
        if (clusters.isEmpty()) {
            throw new CommandFailure("no Cluster is selected; check -l, -n and --context");
        }
        if (!published.contains(domain())) {
            throw new CommandFailure((isFleet()
                            ? "no selected Cluster publishes"
                            : "Cluster " + clusters.get(0).key() + " does not publish")
                    + " \"" + domain() + "\"; use one of " + published);
        }
    }

    /** Warns if the service has no leader, and notes the answer for the JSON output. */
    void checkLeader(String consequence) {
        leader = LeaderNotice.check(connection.api(), service.name(), consequence, this::warn);
    }

    ObjectNode withLeader(ObjectNode json) {
        leader.ifPresent(held -> json.put("leader", held));
        return json;
    }

    /** Standard output has only the JSON, when that is asked for. */
    void say(List<String> lines) {
        if (output.json()) {
            lines.forEach(output::printToError);
        } else {
            output.print(lines);
        }
    }

    /** Reads and shows until there is nothing more to wait for. A large fleet takes long to list, and is listed less often. */
    <T> T follow(T first, UnaryOperator<T> step, Predicate<T> underWay) {
        T shown = first;
        while (true) {
            long began = System.nanoTime();
            try {
                shown = step.apply(shown);
                if (!underWay.test(shown)) {
                    return shown;
                }
            } catch (ApiException e) {
                if (!e.isTransient()) {
                    throw e;
                }
                warn("trying again after: " + e.getMessage());
            }
            Threads.sleep(Math.max(
                    MIN_PAUSE.toMillis(),
                    3 * Duration.ofNanos(System.nanoTime() - began).toMillis()));
        }
    }

    OutputOption output() {
        return output;
    }

    void print(CordonTarget target, CordonEdit.Outcome outcome) {
        checkLeader("it may not be running. The policy is stored, but has no effect until a replica runs");
        if (output.json()) {
            output.print(withLeader(toJson(target, outcome)));
        } else {
            output.print(List.of(sentence(target, outcome)));
        }
    }

    String sentence(CordonTarget target, CordonEdit.Outcome outcome) {
        return domain() + " " + target.describe() + (outcome.changed() ? " " : " already ")
                + outcome.cordon()
                        .map(cordon -> (cordon.shift() ? "shifted" : cordon.drain() ? "draining" : "cordoned")
                                + cordon.terms())
                        .orElse("uncordoned");
    }

    ObjectNode toJson(CordonTarget target, CordonEdit.Outcome outcome) {
        ObjectNode json = target.toJson()
                .put("domain", domain())
                .put("cordoned", outcome.cordon().isPresent())
                .put("drain", outcome.cordon().filter(Cordon::drain).isPresent())
                .put("shift", outcome.cordon().filter(Cordon::shift).isPresent())
                .put("changed", outcome.changed());
        outcome.cordon().flatMap(Cordon::until).ifPresent(end -> json.put("until", end.toString()));
        return json;
    }

    /** Once, however often the Clusters are read. */
    void warn(String warning) {
        if (warned.add(warning)) {
            output.warn(warning);
        }
    }
}
