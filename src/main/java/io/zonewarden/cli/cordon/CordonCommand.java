package io.zonewarden.cli.cordon;

import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "cordon",
        description =
                "Stop placing Machines in a domain, for one Cluster or many. Those already there stay, and so do those that"
                        + " name it, as KubeadmControlPlane's do.")
public final class CordonCommand implements Runnable {
    @Mixin
    private CordonOptions options = new CordonOptions();

    @Mixin
    private CordonDetailOptions details = new CordonDetailOptions();

    @Override
    public void run() {
        CordonEdit edit = details.edit(options.domain(), CordonEdit.Action.CORDON);
        CordonTarget target = options.target();
        options.requireDomain(target.read());
        try {
            edit.requireWorkingDomain(options.states(target));
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            options.warn("cannot tell whether the other domains work: " + e.getMessage());
        }
        options.print(target, target.write(edit));
        List<String> closed = target.read().stream()
                .filter(this::hasNoDomainLeft)
                .map(context -> context.cluster().key().toString())
                .toList();
        if (!closed.isEmpty()) {
            options.warn("every domain is cordoned now, so new Machines are denied in " + Text.list(closed));
        }
    }

    private boolean hasNoDomainLeft(ClusterContext context) {
        List<String> domains = context.cluster().domainNames();
        return domains.contains(options.domain())
                && domains.stream()
                        .allMatch(name -> context.policy().domain(name).cordoned());
    }
}
