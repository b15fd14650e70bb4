package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.NodeStatus;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.config.InstallName;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.placement.Pins;
import io.zonewarden.snapshot.ClusterContext;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.text.Text;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the service would do to a Cluster's Machines now. It asks the service's own proposers, and writes nothing. */
public final class Preview {
    private final ClusterSnapshot snapshot;
    private final Proposer.Replacements replacements;
    private final HealthSettings settings;

    /** @param api empty for a dump, which shows neither providers' templates nor our webhook's registration */
    public Preview(ClusterSnapshot snapshot, Optional<KubeApi> api) {
        this.snapshot = snapshot;
        this.settings = HealthSettings.of(Environment.system());
        this.replacements = new RecentChecks()
                .of(
                        api.<Proposer.Replacements>map(live -> new ReplacementCheck(
                                        live,
                                        new ProviderKinds(Clock.systemUTC()),
                                        Pins.in(Environment.system()),
                                        InstallName.from(Environment.system()),
                                        snapshot))
                                .orElse(new Dumped(snapshot)),
                        snapshot.now());
    }

    /** Every Machine that is or may be in this drained domain, and what becomes of it. */
    public List<Draining> drain(String domain) {
        Stream<Draining> unknown = snapshot.machines().stream()
                .filter(machine -> machine.zone().isEmpty() && machine.health().hasNode() && !machine.deleting())
                .map(machine -> new Draining(
                        machine,
                        Draining.State.UNMOVABLE,
                        "its zone is unknown, so it may be in " + domain
                                + "; add the component workload-clusters, or roll out its pool"));
        Stream<Draining> there = new DrainProposer(settings)
                .survey(snapshot, replacements).stream()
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
                .flatMap(proposer -> proposer.propose(snapshot, replacements).notices().stream())
                .map(Notice::text)
                .toList();
    }

    /** What the policy would do once the domain had been out for {@code outage.after}. */
    public List<String> ifLost(String domain) {
        ClusterContext context = snapshot.context();
        NodeStatus dead = new NodeStatus(NodeStatus.State.NOT_READY, snapshot.now());
        ClusterSnapshot after = new ClusterSnapshot(
                new ClusterContext(
                        context.cluster().without(domain),
                        context.policy(),
                        context.defaultMode(),
                        context.records(),
                        snapshot.now().plus(context.policy().outage().after())),
                snapshot.machines().stream()
                        .map(machine -> machine.zone().equals(domain)
                                        && machine.health().hasNode()
                                ? machine.withNode(dead)
                                : machine)
                        .toList(),
                snapshot.sets(),
                snapshot.deployments());
        Proposal proposal = new OutageProposer(settings).propose(after, replacements);
        List<String> lines = new ArrayList<>(List.of(OutageAlarm.advice(snapshot)));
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
        return new RebalancePreview(snapshot, replacements);
    }

    /** What a dump can tell about replacements. */
    private record Dumped(ClusterSnapshot snapshot) implements Proposer.Replacements {
        @Override
        public Optional<String> objection(Machine machine, MachineSet set) {
            return Optional.empty();
        }

        @Override
        public Optional<String> versionObjection(MachineSet set) {
            return snapshot.controlPlane()
                    .flatMap(versions -> versions.objection(set.template().version()));
        }
    }
}
