package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.text.Text;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the service would do to a Cluster's Machines now. It asks the service's own proposers, and writes nothing. */
public final class Preview {
    private final ClusterState state;
    private final Proposer.Replacements replacements;
    private final Settings settings;

    /** @param api empty for a dump, which shows neither providers' templates nor our webhook's registration */
    public Preview(ClusterState state, Optional<KubeApi> api) {
        this.state = state;
        this.settings = Settings.of(Environment.system());
        this.replacements = new RecentChecks()
                .of(
                        api.<Proposer.Replacements>map(live -> new ReplacementCheck(
                                        live,
                                        new ProviderKinds(Clock.systemUTC()),
                                        Pins.in(Environment.system()),
                                        InstallName.from(Environment.system()),
                                        state))
                                .orElse(new Dumped(state)),
                        state.now());
    }

    /** Every Machine that is or may be in this drained domain, and what becomes of it. */
    public List<Draining> drain(String domain) {
        Stream<Draining> unknown = state.machines().stream()
                .filter(machine -> machine.zone().isEmpty() && machine.health().hasNode() && !machine.deleting())
                .map(machine -> new Draining(
                        machine,
                        Draining.State.UNMOVABLE,
                        "its zone is unknown, so it may be in " + domain
                                + "; add the component workload-clusters, or roll out its pool"));
        Stream<Draining> there = new DrainProposer(settings)
                .survey(state, replacements).stream()
                        .filter(item -> item.machine().zone().equals(domain));
        return Stream.concat(there, unknown).toList();
    }

    /** What the service has to say about outages, failed launches and the control plane, in the words of its Events. */
    public List<String> warnings() {
        return Stream.of(
                        new OutageProposer(settings),
                        new RecoveryProposer(),
                        new LaunchRetryProposer(settings),
                        new ControlPlaneAdvisor())
                .flatMap(proposer -> proposer.propose(state, replacements).notices().stream())
                .map(Notice::text)
                .toList();
    }

    /** What the policy would do once the domain had been out for {@code outage.after}. */
    public List<String> ifLost(String domain) {
        ClusterContext context = state.context();
        NodeStatus dead = new NodeStatus(NodeStatus.State.NOT_READY, state.now());
        ClusterState after = new ClusterState(
                new ClusterContext(
                        context.cluster().without(domain),
                        context.policy(),
                        context.defaultMode(),
                        context.records(),
                        state.now().plus(context.policy().outage().after())),
                state.machines().stream()
                        .map(machine -> machine.zone().equals(domain)
                                        && machine.health().hasNode()
                                ? machine.withNode(dead)
                                : machine)
                        .toList(),
                state.sets(),
                state.deployments());
        Proposal proposal = new OutageProposer(settings).propose(after, replacements);
        List<String> lines = new ArrayList<>(List.of(OutageAlarm.advice(state)));
        Notice.merged(proposal.commands().stream()
                        .flatMap(command -> command.done().stream())
                        .toList())
                .forEach(done ->
                        lines.add((done.reason().equals(OutageProposer.DETACHED) ? "Would detach: " : "Would hold: ")
                                + Text.list(done.machines())));
        proposal.notices().stream()
                .filter(notice -> !notice.reason().equals(OutageAlarm.REASON))
                .forEach(notice -> lines.add(notice.text()));
        return lines;
    }

    public RebalancePreview rebalancing() {
        return new RebalancePreview(state, replacements);
    }

    /** What a dump can tell about replacements. */
    private record Dumped(ClusterState state) implements Proposer.Replacements {
        @Override
        public Optional<String> objection(Machine machine, MachineSet set) {
            return Optional.empty();
        }

        @Override
        public Optional<String> versionObjection(MachineSet set) {
            return state.controlPlane()
                    .flatMap(versions -> versions.objection(set.template().version()));
        }
    }
}
