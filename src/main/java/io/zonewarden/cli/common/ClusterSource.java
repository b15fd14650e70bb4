package io.zonewarden.cli.common;

import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Dump;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.disruption.Replacements;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which Clusters a command looks at, and where it reads them. */
public final class ClusterSource {

    private static final Duration WHOLE_LISTS = Duration.ofMinutes(2);

    @Mixin
    private Printer printer = new Printer();

    @Mixin
    private ConnectionOptions cluster = new ConnectionOptions();

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean allNamespaces;

    @Mixin
    private SelectorOption selector = new SelectorOption();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = "Default: every Cluster in the namespace.")
    private String clusterName = "";

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Read a dump of Cluster API objects and our policies in place of a"
                    + " live cluster: a file, a folder, or - for standard input.")
    private List<String> files = new ArrayList<>();

    public String serviceNamespace() {
        return service.name();
    }

    /** A dump cannot be asked about providers' templates. */
    public Replacements replacements() {
        return files.isEmpty() ? Replacements.checkedBy(live()) : Replacements.unchecked();
    }

    /** Empty for a dump. */
    public Optional<KubeApi> api() {
        return files.isEmpty() ? Optional.of(cluster.api()) : Optional.empty();
    }

    public List<ClusterState> read() {
        return read(selection -> live().readAll(selection, printer::warn), printer::warn);
    }

    /** Without the records. Several times as quick for a large fleet, and may be a moment behind. To find no Cluster is a failure. */
    public List<ClusterState> readForSurvey() {
        return read(
                selection -> new LiveClusters(
                                cluster.api().fromServerCache().within(WHOLE_LISTS),
                                "",
                                live().settings(),
                                Clock.systemUTC())
                        .readForSurvey(selection, printer::warn),
                none -> {
                    throw new CommandFailure(none);
                });
    }

    private List<ClusterState> read(Function<Selection, List<ClusterState>> lists, Consumer<String> ifNone) {
        LabelSelector labels = selector.get();
        List<ClusterState> all = (files.isEmpty() ? readLive(lists) : readFiles())
                .stream()
                        .filter(state -> labels.matches(state.cluster().labels()))
                        .toList();
        List<ClusterState> named = all.stream()
                .filter(state ->
                        clusterName.isEmpty() || state.cluster().key().name().equals(clusterName))
                .toList();
        if (named.isEmpty() && !clusterName.isEmpty()) {
            throw new CommandFailure("no Cluster \"" + clusterName + "\" " + place() + "; "
                    + (all.isEmpty()
                            ? "check -n, or use -A"
                            : "use one of "
                                    + all.stream()
                                            .map(state -> state.cluster().key().name())
                                            .limit(20)
                                            .toList()));
        }
        if (named.isEmpty()) {
            ifNone.accept("no Clusters " + place() + (files.isEmpty() && !allNamespaces ? "; -A looks in all" : ""));
        }
        return named;
    }

    private List<ClusterState> readLive(Function<Selection, List<ClusterState>> lists) {
        KubeApi api = cluster.api();

        if (api.firstServed(Kinds.CLUSTERS).isEmpty()) {
            throw new CommandFailure(
                    "this cluster does not serve Cluster API; use --context for the management cluster");
        }
        // As in kubectl, -A beats -n.
        return lists.apply(allNamespaces ? Selection.ALL : Selection.in(cluster.namespace()));
    }

    private LiveClusters live() {
        return LiveClusters.forCommand(cluster.api(), serviceNamespace());
    }

    private List<ClusterState> readFiles() {
        String namespace = cluster.givenNamespace().orElse("default");
        Dump dump = new DumpFiles(namespace, printer::warn).read(files);
        boolean everywhere = allNamespaces || cluster.givenNamespace().isEmpty();
        return dump.states(dump.settings().orElseGet(() -> Settings.of(Environment.system())), Instant.now()).stream()
                .filter(state -> everywhere || state.cluster().key().namespace().equals(namespace))
                .toList();
    }

    private String place() {
        String labelled = selector.get().selectsAll() ? "" : "with " + selector.get() + " ";
        if (!files.isEmpty()) {
            return labelled + "in " + String.join(", ", files);
        }
        return labelled + (allNamespaces ? "in any namespace" : "in namespace " + cluster.namespace());
    }
}
