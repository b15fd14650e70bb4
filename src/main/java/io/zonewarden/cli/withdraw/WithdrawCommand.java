package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cli.common.Table;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "withdraw",
        description = "Take all of our marks off other people's objects, in every namespace, before an uninstall.",
        footer = "%nStop the service first. Held Machines, and detached ones that work, go back to Cluster API, which"
                + " may then delete some: --dry-run names them. Exits 0 when nothing is left, and 2 otherwise.")
public final class WithdrawCommand implements Callable<Integer> {
    @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--only-finalizers",
            description = "Only let ZonalPools be deleted, while the service is switched off for a time.")
    private boolean onlyFinalizers;

    @Option(
            names = "--delete-dead",
            description = "Give dead originals back too, so that Cluster API deletes them, with their disks.")
    private boolean deleteDead;

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private ServiceNamespaceOption serviceNamespace = new ServiceNamespaceOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Override
    public Integer call() {
        if (connection.givenNamespace().isPresent()) {
            throw new CommandFailure("withdraw acts on every namespace, so leave out -n;"
                    + " --service-namespace names the one that the service ran in");
        }
        RunningService service = new RunningService(connection.api());
        Optional<String> running = service.running();
        requireOff(running, service.registrations());
        Withdrawal withdrawal = new Withdrawal(connection.api(), dryRun);
        WithdrawalReport report =
                onlyFinalizers ? withdrawal.finalizers() : withdrawal.everything(serviceNamespace.name(), deleteDead);

        if (output.json()) {
            output.print(json(report, running.isPresent()));
        } else {
            output.print(lines(report));
        }
        if (!report.failures().isEmpty()) {
            throw new CommandFailure("not all is withdrawn, so do not uninstall yet. Mend this, and run it again: "
                    + Text.list(report.failures()));
        }
        return ExitCode.FINE;
    }

    /** A dry run only warns. */
    private void requireOff(Optional<String> runningIn, List<String> registrations) {
        List<String> causes = new ArrayList<>();
        runningIn.ifPresent(namespace -> causes.add("The service still runs in " + namespace
                + ", and would put the marks back. Delete its Deployment, and wait for its pods to go."));
        if (!registrations.isEmpty()) {
            causes.add("Our webhooks are still registered. Run: kubectl delete " + String.join(" ", registrations));
        }
        if (!causes.isEmpty() && !dryRun) {
            throw new CommandFailure("nothing was changed. " + String.join(" ", causes));
        }
        causes.forEach(output::warn);
    }

    private List<String> lines(WithdrawalReport report) {
        Map<List<String>, Integer> counts = new LinkedHashMap<>();
        report.changes()
                .forEach(change -> change.actions()
                        .forEach(action -> counts.merge(List.of(change.kind(), action), 1, Integer::sum)));
        List<List<String>> rows = new ArrayList<>();
        counts.forEach((what, count) -> rows.add(List.of(Text.count(count, what.get(0)), what.get(1))));

        List<String> lines = new ArrayList<>(Table.lines(rows));
        report.consequences().forEach(sentences -> lines.addAll(List.of("", sentences)));
        if (!lines.isEmpty()) {
            lines.add("");
        }
        String objects = Text.count(report.changes().size(), "object");
        if (report.changes().isEmpty() && report.failures().isEmpty()) {
            lines.add("There is nothing to withdraw.");
        } else {
            lines.add(
                    dryRun
                            ? "This dry run changed nothing. It would change " + objects + "."
                            : "Changed " + objects + ".");
        }
        return lines;
    }

    private ObjectNode json(WithdrawalReport report, boolean serviceRunning) {
        ObjectNode json = Json.object().put("dryRun", dryRun).put("serviceRunning", serviceRunning);
        ArrayNode changes = json.putArray("changes");
        for (WithdrawalReport.Change change : report.changes()) {
            ObjectNode entry = changes.addObject()
                    .put("kind", change.kind())
                    .put("namespace", change.key().namespace())
                    .put("name", change.key().name());
            change.actions().forEach(entry.putArray("actions")::add);
        }
        report.consequences().forEach(json.putArray("consequences")::add);
        report.failures().forEach(json.putArray("failures")::add);
        return json;
    }
}
