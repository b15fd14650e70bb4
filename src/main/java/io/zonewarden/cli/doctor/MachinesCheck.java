package io.zonewarden.cli.doctor;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.placement.LatePlacement;
import io.zonewarden.placement.Pins;
import io.zonewarden.placement.rule.PoolOrigins;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The webhooks fail open, so a call that failed leaves no trace but a Machine without a domain. */
record MachinesCheck(Evidence evidence, ServiceDeployment install) {
    private static final String MODE = "ZONEWARDEN_PLACEMENT_MODE";

    Diagnosis run(Instant now, Duration lately) {
        Instant since = Collections.max(List.of(now.minus(lately), install.created()));
        List<Machine> missed = missedSince(since);
        if (!missed.isEmpty()) {
            Instant began = placingSince(
                    install,
                    evidence.api().list(Resource.REPLICA_SETS, install.members(), ServiceDeployment::new),
                    LeaderLease.firstStart(evidence.api(), install.recordsNamespace())
                            .orElse(Instant.EPOCH));
            missed = missed.stream()
                    .filter(machine -> !machine.created().isBefore(began) && !isLeftAlone(machine, began))
                    .toList();
        }
        String period = "in the last " + Text.duration(lately);
        if (missed.isEmpty()) {
            return Diagnosis.ok("none that was ours to place was admitted without a domain " + period);
        }
        evidence.requirePolicies();
        return Diagnosis.fault(
                Text.count(missed.size(), "Machine") + " admitted without a domain " + period + ", the latest at "
                        + missed.get(0).created() + ": "
                        + Text.list(missed.stream()
                                .map(machine -> machine.key().toString())
                                .toList()),
                remedy(missed, install.recordsNamespace()));
    }

    static String remedy(List<Machine> missed, String serviceNamespace) {
        List<String> tooLate = missed.stream()
                .filter(machine -> !LatePlacement.isPossible(machine, serviceNamespace))
                .map(machine -> machine.key().toString())
                .toList();
        if (tooLate.isEmpty()) {
            return "mend any fault above. The leader then places them, unless they get their bootstrap data first";
        }
        return "mend any fault above, then replace " + (tooLate.size() == missed.size() ? "them" : Text.list(tooLate))
                + " one at a time, since it is too late to place them. If the cause is past, or their policy or"
                + " Cluster has changed since, shorten --since";
    }

    /**
     * Since when the present default mode holds: Machines from before a switch away from Audit were left alone on
     * purpose. Each revision of the Deployment has left a ReplicaSet.
     */
    static Instant placingSince(ServiceDeployment install, List<ServiceDeployment> revisions, Instant firstStart) {
        Instant since = firstStart;
        boolean differed = false;
        for (ServiceDeployment revision : revisions.stream()
                .sorted(Comparator.comparing(ServiceDeployment::created))
                .toList()) {
            if (differed && revision.created().isAfter(since)) {
                since = revision.created();
            }
            differed = !revision.environment()
                    .text(MODE)
                    .equals(install.environment().text(MODE));
        }
        // A return to an earlier revision uses its ReplicaSet again, so only the Deployment knows when that was.
        return differed ? install.lastRollout().orElse(since) : since;
    }

    /** Under NewPools, an old pool that was remediated or scaled from zero has no older Machine to show its age. */
    private boolean isLeftAlone(Machine machine, Instant placingSince) {
        Optional<Mode> mode = evidence.clusters().stream()
                .filter(context -> context.cluster().key().equals(machine.cluster()))
                .findFirst()
                .map(context -> Mode.of(machine, context.policy(), Mode.defaultIn(install.environment())));
        return mode.equals(Optional.of(Mode.NEW_POOLS))
                && evidence.machines().byCluster().getOrDefault(machine.cluster(), List.of()).stream()
                        .noneMatch(other -> other.pool().equals(machine.pool()) && PoolOrigins.wasSpread(other))
                && evidence.deployments().stream()
                        .anyMatch(deployment -> deployment.cluster().equals(machine.cluster())
                                && deployment.pool().equals(machine.pool())
                                && deployment.created().isBefore(placingSince));
    }

    /** The newest first. */
    private List<Machine> missedSince(Instant since) {
        Map<Key, ClusterContext> clusters = evidence.clusters().stream()
                .collect(Collectors.toMap(context -> context.cluster().key(), context -> context));
        Mode defaultMode = Mode.defaultIn(install.environment());
        Map<String, Boolean> pinnedPools = new HashMap<>();
        List<Machine> missed = new ArrayList<>();
        for (UnplacedMachine unplaced : evidence.machines().unplaced()) {
            Machine machine = unplaced.machine();
            ClusterContext context = clusters.get(machine.cluster());
            List<Machine> ofCluster = evidence.machines().byCluster().getOrDefault(machine.cluster(), List.of());
            if (context == null
                    || machine.created().isBefore(since)
                    || !unplaced.wasOursToPlace(context, defaultMode, ofCluster)) {
                continue;
            }
            if (install.hides(MODE)
                    && Mode.of(machine).or(context.policy()::mode).isEmpty()) {
                throw new CannotCheckException(
                        "Machine " + machine.key()
                                + " has no domain, and the Deployment does not show the default mode",
                        "give " + MODE + " a value in the Deployment itself");
            }
            // The Machines of one MachineSet share a template, so one read serves them all.
            String template = machine.owner()
                    .filter(owner -> owner.kind().equals("MachineSet"))
                    .map(Owner::uid)
                    .orElse(machine.uid());
            if (!pinnedPools.computeIfAbsent(template, absent -> isPinned(unplaced, context))) {
                missed.add(machine);
            }
        }
        missed.sort(Comparator.comparing(Machine::created).reversed());
        return missed;
    }

    private boolean isPinned(UnplacedMachine unplaced, ClusterContext context) {
        Pins pins = Pins.in(install.environment());
        return unplaced.infrastructure()
                .flatMap(reference -> evidence.get(reference)
                        .flatMap(object -> pins.whyPinned(reference, object, unplaced.domains(context))))
                .isPresent();
    }
}
