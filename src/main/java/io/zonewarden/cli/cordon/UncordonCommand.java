package io.zonewarden.cli.cordon;

import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.text.Text;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "uncordon", description = "End a cordon, a drain or a shift, and place Machines in the domain again.")
public final class UncordonCommand implements Runnable {
    @Mixin
    private CordonOptions options = new CordonOptions();

    @Override
    public void run() {
        CordonTarget target = options.target();
        List<ClusterContext> before = target.read();
        CordonEdit.Outcome outcome = target.write(CordonEdit.lifting(options.domain()));
        // The cordon of a domain that has since been removed can still be lifted.
        if (!outcome.changed()) {
            options.requireDomain(before);
        }
        List<String> others = target.read().stream()
                .flatMap(context -> context.policy().cordonsOf(options.domain()).stream())
                .map(Cordon::describe)
                .distinct()
                .toList();
        if (!others.isEmpty()) {
            throw new CommandFailure(options.domain() + " " + target.describe()
                    + (outcome.changed() ? " has lost one cordon, but" : "") + " is still " + Text.list(others)
                    + "; run uncordon with the Cluster or the --fleet selection that set that, or edit the policy");
        }
        options.print(target, outcome);
    }
}
