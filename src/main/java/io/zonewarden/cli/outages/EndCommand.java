package io.zonewarden.cli.outages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.Printer;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "end",
        description = "Give your word that a domain is back, so that new Machines go there again.",
        footer = "%nIts dead Machines are still kept until outage.keepFor is up.")
public final class EndCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String clusterName = "";

    @Parameters(index = "1", paramLabel = "DOMAIN", description = "The domain that is out.")
    private String domain = "";

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public void run() {
        KubeApi api = connection.api();
        List<Outage> out = OutagesCommand.list(api, Selection.in(connection.namespace()), clusterName).stream()
                .filter(Outage::isOut)
                .toList();
        List<Outage> named =
                out.stream().filter(outage -> outage.domain().equals(domain)).toList();
        if (named.isEmpty()) {
            throw new CommandFailure(domain + " is not out in Cluster " + new Key(connection.namespace(), clusterName)
                    + (out.isEmpty()
                            ? ", and no other domain is"
                            : "; use one of "
                                    + Text.list(out.stream().map(Outage::domain).toList())));
        }
        for (Outage outage : named) {
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/annotations")
                    .put(
                            Outage.END,
                            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
            api.mergePatch(Outage.RESOURCE.at(outage.key()), patch);
            printer.print(List.of("Outage " + outage.key() + " is marked as ended. The service now takes " + domain
                    + " to be back."));
        }
        LeaderNotice.check(api, service.name(), "the outage stays open until one is elected", printer::warn);
    }
}
