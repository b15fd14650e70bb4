package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "shift",
        description =
                "Treat a domain as out, though its Nodes are Ready: cordon them, replace their workers elsewhere, and move their pods. The originals are kept, and uncordon puts all back.",
        footer =
                "%nTraffic to a Ready pod goes on until that pod has moved. Exits 1 if a Cluster is refused, or pods stay behind.")
public final class ShiftCommand implements Callable<Integer> {
    @Mixin
    private CordonOptions options = new CordonOptions();

    @Mixin
    private CordonDetailOptions details = new CordonDetailOptions();

    @Option(names = "--dry-run", description = "Show what would be done in each Cluster, and change nothing.")
    private boolean dryRun;

    @Option(names = "--no-wait", description = "Begin the shift, and return at once.")
    private boolean noWait;

    @Override
    public Integer call() {
        String domain = options.domain();
        CordonEdit edit = details.edit(domain, CordonEdit.Action.SHIFT);
        CordonTarget target = options.target();
        options.requireDomain(target.read());
        List<ClusterState> before = options.states(target);
        // Seconds count, so only a dry run asks about each pool's templates.
        Replacements replacements = dryRun ? Replacements.checkedBy(options.live()) : Replacements.unchecked();
        List<ShiftProgress> plan = before.stream()
                .map(state -> ShiftProgress.planned(edit.supposedIn(state), domain, replacements))
                .toList();
        options.say(QuorumOutlook.ofShift(before, domain));
        plan.forEach(cluster -> options.say(cluster.lines()));
        if (plan.stream().allMatch(cluster -> cluster.state() == ShiftProgress.State.REFUSED)) {
            throw new CommandFailure("nothing was changed, as "
                    + (plan.size() == 1 ? plan.get(0).detail() : "every Cluster is refused"));
        }
        if (dryRun) {
            return finish(target.toJson().put("domain", domain).put("dryRun", true), plan);
        }
        CordonEdit.Outcome outcome = target.write(edit);
        options.say(
                List.of(
                        options.sentence(target, outcome),
                        "Traffic to a Ready pod goes on until that pod has moved. The shift goes on if you interrupt this; uncordon ends it."));
        options.checkLeader("nothing is shifted until it has one");
        return finish(
                options.toJson(target, outcome),
                noWait
                        ? plan
                        : options.follow(
                                plan,
                                shown -> progress(target, shown),
                                all -> all.stream().anyMatch(ShiftProgress::underWay)));
    }

    private List<ShiftProgress> progress(CordonTarget target, List<ShiftProgress> shown) {
        List<ShiftProgress> now = options.states(target).stream()
                .map(state -> ShiftProgress.of(state, options.domain()))
                .toList();
        now.stream().filter(cluster -> !shown.contains(cluster)).forEach(cluster -> options.say(cluster.lines()));
        return now;
    }

    private int finish(ObjectNode json, List<ShiftProgress> clusters) {
        if (options.output().json()) {
            json.putArray("clusters")
                    .addAll(clusters.stream().map(ShiftProgress::toJson).toList());
            options.output().print(options.withLeader(json));
        }
        return clusters.stream()
                        .allMatch(cluster -> cluster.state() == ShiftProgress.State.DONE
                                || cluster.state() == ShiftProgress.State.PLANNED)
                ? ExitCode.FINE
                : ExitCode.FINDINGS;
    }
}
