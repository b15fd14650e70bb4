package io.zonewarden.cli;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Kinds;
import io.zonewarden.health.BackOff;
import io.zonewarden.health.BackOffs;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Selection;
import io.zonewarden.manifest.Sources;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Which Clusters {@code status} and {@code plan} look at, and where they read them. */
@SuppressWarnings("NullAway.Init")
final class SnapshotOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    private ClusterOptions cluster = new ClusterOptions();

    @Mixin
    private AllNamespacesOption allNamespaces = new AllNamespacesOption();

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = "Default: every Cluster in the namespace.")
    private String clusterName = "";

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Read a dump of Cluster API objects and PlacementPolicies in place of a"
                    + " live cluster: a file, a folder, or - for standard input.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--service-namespace",
            paramLabel = "NAMESPACE",
            description = "Where the service keeps its back-offs. Default: zonewarden-system.")
    private String serviceNamespace = "zonewarden-system";

    boolean json() {
        return cluster.json();
    }

    List<Snapshot.Entry> read() {
        List<Snapshot.Entry> all = files.isEmpty() ? readLive() : readFiles();
        List<Snapshot.Entry> named = all.stream()
                .filter(entry -> clusterName.isEmpty() || entry.key().name().equals(clusterName))
                .toList();
        if (named.isEmpty() && !clusterName.isEmpty()) {
            throw new CommandFailure("no Cluster \"" + clusterName + "\" " + place() + "; "
                    + (all.isEmpty()
                            ? "check -n, or use -A"
                            : "use one of "
                                    + all.stream()
                                            .map(entry -> entry.key().name())
                                            .limit(20)
                                            .toList()));
        }
        if (named.isEmpty()) {
            warn("no Clusters " + place());
        }
        return named;
    }

    private List<Snapshot.Entry> readLive() {
        KubeApi api = cluster.api();
        Selection selection = allNamespaces.selection(cluster);
        Snapshot snapshot = new Snapshot(this::warn);
        if (api.firstServed(Kinds.CLUSTERS).isEmpty()) {
            throw new CommandFailure(
                    "this cluster does not serve Cluster API; use --context for the management cluster");
        }
        Stream.of(
                        Kinds.CLUSTERS,
                        Kinds.MACHINES,
                        Kinds.MACHINE_SETS,
                        Kinds.MACHINE_DEPLOYMENTS,
                        List.of(PlacementPolicy.RESOURCE))
                .flatMap(versions -> api.firstServed(versions).stream())
                .forEach(resource -> api.forEach(resource, selection, object -> snapshot.add(object, "")));
        return snapshot.entries(backOffs(api));
    }

    private Function<Cluster, List<BackOff>> backOffs(KubeApi api) {
        try {
            return BackOffs.read(api, serviceNamespace);
        } catch (ApiException e) {
            warn("back-offs are left out, as they could not be read: " + e.getMessage());
            return any -> List.of();
        }
    }

    private List<Snapshot.Entry> readFiles() {
        Snapshot snapshot = new Snapshot(this::warn);
        String namespace = cluster.givenNamespace().orElse("default");
        Sources.find(files, System.in, path -> false)
                .forEach(source ->
                        source.read(document -> snapshot.add(document.root().deepCopy(), namespace)));
        boolean everywhere = allNamespaces.all() || cluster.givenNamespace().isEmpty();
        return snapshot.entries(any -> List.of()).stream()
                .filter(entry -> everywhere || entry.key().namespace().equals(namespace))
                .toList();
    }

    private String place() {
        if (!files.isEmpty()) {
            return "in " + String.join(", ", files);
        }
        return allNamespaces.all() ? "in any namespace" : "in namespace " + cluster.namespace();
    }

    private void warn(String warning) {
        command.commandLine().getErr().println("zonewarden: " + Text.printable(warning));
    }
}
