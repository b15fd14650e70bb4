package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "drain",
        description = "Cordon a domain and move its workers out, each replacement first, for one Cluster or many. The"
                + " service does the work, so the drain goes on if you interrupt this. Exits 1 if workers stay behind.")
public final class DrainCommand implements Callable<Integer> {

    @Mixin
    private CordonOptions options = new CordonOptions();

    @Mixin
    private CordonDetailOptions details = new CordonDetailOptions();

    @Option(names = "--dry-run", description = "Show what would become of each Machine, and change nothing.")
    private boolean dryRun;

    @Option(names = "--no-wait", description = "Begin the drain, and return at once.")
    private boolean noWait;

    @Override
    public Integer call() {
        CordonEdit edit = details.edit(options.domain(), CordonEdit.Action.DRAIN);
        CordonTarget target = options.target();
        options.requireDomain(target.read());
        Replacements replacements = Replacements.checkedBy(options.live());
        List<ClusterState> before = options.states(target);
        edit.requireWorkingDomain(before);
        DrainReport plan = DrainReport.of(
                options.domain(), before.stream().map(edit::supposedIn).toList(), replacements);
        plan.requireSomewhereToGo();
        options.say(QuorumOutlook.ofDrain(before, options.domain()));
        if (dryRun) {
            checkLeader();
            return finish(
                    target.toJson().put("domain", options.domain()).put("dryRun", true),
                    plan,
                    plan.plan(),
                    ExitCode.FINE);
        }
        CordonEdit.Outcome outcome = target.write(edit);
        ObjectNode json = options.toJson(target, outcome);
        options.say(List.of(options.sentence(target, outcome)));
        checkLeader();
        if (noWait) {
            return finish(json, plan, plan.plan(), ExitCode.FINE);
        }
        options.say(List.of("The drain goes on if you interrupt this; uncordon ends it."));
        DrainReport last = follow(replacements, target);
        return finish(json, last, last.result(), last.workersLeft() == 0 ? ExitCode.FINE : ExitCode.FINDINGS);
    }

    private DrainReport follow(Replacements replacements, CordonTarget target) {
        return options.follow(
                new DrainReport(options.domain(), List.of()),
                shown -> {
                    DrainReport report = DrainReport.of(options.domain(), options.states(target), replacements);
                    options.say(report.changesSince(shown));
                    if (report.underWay()) {
                        checkLeader();
                    }
                    return report;
                },
                DrainReport::underWay);
    }

    private void checkLeader() {
        options.checkLeader("no Machine is moved until it has one");
    }

    private int finish(ObjectNode json, DrainReport report, List<String> lines, int exitCode) {
        options.say(lines);
        if (options.output().json()) {
            options.output().print(options.withLeader(json).<ObjectNode>set("machines", report.toJson()));
        }
        return exitCode;
    }
}
