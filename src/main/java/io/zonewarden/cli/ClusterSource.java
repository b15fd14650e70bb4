package io.zonewarden.cli;

import io.zonewarden.capi.Kinds;
import io.zonewarden.config.Environment;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.LabelSelector;
import io.zonewarden.manifest.Sources;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.snapshot.Dump;
import io.zonewarden.snapshot.LiveSnapshots;
import io.zonewarden.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Which Clusters a command looks at, and where it reads them. */
@SuppressWarnings("NullAway.Init")
class ClusterSource {
    /** kubectl prints about 8 kB of JSON for a Machine. */
    private static final int DUMP_MEBIBYTES = 512;

    private static final Duration WHOLE_LISTS = Duration.ofMinutes(2);

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    private ConnectionOptions cluster = new ConnectionOptions();

    @Mixin
    private AllNamespacesOption allNamespaces = new AllNamespacesOption();

    @Mixin
    private SelectorOption selector = new SelectorOption();

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = "Default: every Cluster in the namespace.")
    private String clusterName = "";

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Read a dump of Cluster API objects and our policies in place of a"
                    + " live cluster: a file, a folder, or - for standard input.")
    private List<String> files = new ArrayList<>();

    /** Where the records are; "" for a command that needs none. */
    String serviceNamespace() {
        return "";
    }

    /** Empty for a dump. */
    Optional<KubeApi> api() {
        return files.isEmpty() ? Optional.of(cluster.api()) : Optional.empty();
    }

    List<ClusterSnapshot> read() {
        return read(UnaryOperator.identity());
    }

    /** Several times as quick for a large fleet, and may be a moment behind. */
    List<ClusterSnapshot> readCached() {
        return read(api -> api.fromServerCache().within(WHOLE_LISTS));
    }

    private List<ClusterSnapshot> read(UnaryOperator<KubeApi> lists) {
        LabelSelector labels = selector.get();
        List<ClusterSnapshot> all = (files.isEmpty() ? readLive(lists) : readFiles())
                .stream()
                        .filter(snapshot -> labels.matches(snapshot.cluster().labels()))
                        .toList();
        List<ClusterSnapshot> named = all.stream()
                .filter(snapshot ->
                        clusterName.isEmpty() || snapshot.cluster().key().name().equals(clusterName))
                .toList();
        if (named.isEmpty() && !clusterName.isEmpty()) {
            throw new CommandFailure("no Cluster \"" + clusterName + "\" " + place() + "; "
                    + (all.isEmpty()
                            ? "check -n, or use -A"
                            : "use one of "
                                    + all.stream()
                                            .map(snapshot ->
                                                    snapshot.cluster().key().name())
                                            .limit(20)
                                            .toList()));
        }
        if (named.isEmpty()) {
            warn("no Clusters " + place() + (files.isEmpty() && !allNamespaces.all() ? "; -A looks in all" : ""));
        }
        return named;
    }

    private List<ClusterSnapshot> readLive(UnaryOperator<KubeApi> lists) {
        KubeApi api = cluster.api();

        if (api.firstServed(Kinds.CLUSTERS).isEmpty()) {
            throw new CommandFailure(
                    "this cluster does not serve Cluster API; use --context for the management cluster");
        }
        return LiveSnapshots.forCommand(lists.apply(api), serviceNamespace())
                .readAll(allNamespaces.selection(cluster), this::warn);
    }

    private List<ClusterSnapshot> readFiles() {
        Dump dump = new Dump(this::warn);
        String namespace = cluster.givenNamespace().orElse("default");
        Sources.find(files, System.in, path -> false)
                .forEach(source -> source.upTo(DUMP_MEBIBYTES)
                        .read(document -> dump.add(document.root().deepCopy(), namespace)));
        boolean everywhere = allNamespaces.all() || cluster.givenNamespace().isEmpty();
        return dump.snapshots(Mode.defaultIn(Environment.system()), Instant.now()).stream()
                .filter(snapshot ->
                        everywhere || snapshot.cluster().key().namespace().equals(namespace))
                .toList();
    }

    private String place() {
        String labelled = selector.get().selectsAll() ? "" : "with " + selector.get() + " ";
        if (!files.isEmpty()) {
            return labelled + "in " + String.join(", ", files);
        }
        return labelled + (allNamespaces.all() ? "in any namespace" : "in namespace " + cluster.namespace());
    }

    void warn(String warning) {
        command.commandLine().getErr().println("zonewarden: " + Text.printable(warning));
    }
}
