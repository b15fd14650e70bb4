package io.zonewarden.cli.fence;

import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.Printer;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.pods.ManualFence;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import io.zonewarden.resilience.workloads.Taint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fence",
        description =
                "Give your word that a domain's dead Nodes are powered off, so that the pods that wait on them start elsewhere.",
        footer =
                "%nIt reads the Cluster's kubeconfig Secret with your own rights. The service takes the taint off when a Node returns.")
public final class FenceCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String clusterName = "";

    @Parameters(index = "1", paramLabel = "DOMAIN", description = "The domain that is out.")
    private String domain = "";

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first.")
    private boolean yes;

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() throws IOException {
        Key key = new Key(connection.namespace(), clusterName);
        LiveClusters live = LiveClusters.forCommand(connection.api(), service.name());
        ClusterState state = live.read(key).orElseThrow(() -> CommandFailure.noCluster(key));
        if (!state.has(domain)) {
            throw new CommandFailure("Cluster " + key + " has no domain \"" + domain + "\"; use one of "
                    + Text.list(state.cluster().domainNames()));
        }
        ManualFence fence =
                new ManualFence(new KubeconfigSecrets(connection.api(), Environment.system()), state, domain);
        ManualFence.Found found = fence.look();
        if (found.nodes().isEmpty()) {
            printer.print(List.of(domain + " has no dead Node that is still to be fenced."));
            return ExitCode.FINE;
        }
        printer.print(risks(found));
        if (!yes && !confirmed()) {
            throw new CommandFailure("nothing was changed; answer yes, or pass --yes");
        }
        List<String> fenced = fence.apply(found, live);
        printer.print(List.of(
                fenced.isEmpty()
                        ? "They have all come back meanwhile, so none is fenced."
                        : "Fenced: " + Text.list(fenced) + "."));
        LeaderNotice.check(
                connection.api(),
                service.name(),
                "the taint stays on a Node that returns until one is elected",
                printer::warn);
        return ExitCode.FINE;
    }

    private List<String> risks(ManualFence.Found found) {
        List<String> lines = new ArrayList<>(List.of("These dead Nodes get the taint " + Taint.OUT_OF_SERVICE
                + ", which removes their pods at once and detaches their volumes:"));
        found.nodes()
                .forEach((node, waiting) -> lines.add("  " + node
                        + (waiting.isEmpty()
                                ? ""
                                : ", where " + Text.list(waiting) + (waiting.size() == 1 ? " waits" : " wait"))));
        lines.add(
                "A Node that is only cut off still runs its pods. Two copies of a pod would then write at once, which can corrupt their data.");
        return lines;
    }

    private boolean confirmed() throws IOException {
        printer.out().print("Have you seen that each of them is powered off? (yes/no) ");
        printer.out().flush();
        String answer = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
        return answer != null && answer.strip().equalsIgnoreCase("yes");
    }
}
