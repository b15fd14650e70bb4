package io.zonewarden.cli.withdraw;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.Action;
import io.zonewarden.resilience.disruption.Reattachment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides how one Cluster's held and detached Machines go back to Cluster API, and says what it then does with them.
 *
 * <p>A MachineSet deletes its surplus, and takes a Node that has stopped reporting for a healthy one. Left to choose, it
 * could delete a working replacement and keep the dead original. So the surplus is marked first.
 */
final class HandBack {
    /**
     * What a person would write. It has to outlast us, and a second run must not take it off before the set has acted.
     */
    private static final String PLAIN_MARK = "yes";

    record Step(Key machine, Edit edit) {}

    private final ClusterState state;
    private final boolean deleteDead;
    private final List<Step> steps = new ArrayList<>();
    private final List<String> consequences = new ArrayList<>();
    private final List<Machine> surplus = new ArrayList<>();
    private final List<Machine> spared = new ArrayList<>();

    HandBack(ClusterState state, boolean deleteDead) {
        this.state = state;
        this.deleteDead = deleteDead;
        state.sets().all().stream().filter(set -> !set.deleting()).forEach(this::settle);
        explain(
                machine -> isLeftOut(machine) && home(machine).isPresent(),
                "%s may yet come back with its disks, and its MachineSet would delete it. So each stays a Machine of the Cluster, in no pool, until you delete it or the Cluster. To have Cluster API delete them, pass --delete-dead.");
        explain(
                spared::contains,
                "The annotation " + Marks.STAY
                        + " keeps %s from going back, as its MachineSet would delete it. Each"
                        + " stays a Machine of the Cluster, in no pool, until you delete it or the Cluster.");
        explain(
                machine -> machine.detached()
                        && !machine.deleting()
                        && home(machine).isEmpty(),
                "%s cannot be given back, as the MachineSet is gone or unknown. Each stays a Machine of the Cluster,"
                        + " in no pool, until you delete it or the Cluster.");
        explain(
                machine -> machine.detached() && machine.deleting(),
                "The deletion of %s has begun, so each stays out of its MachineSet, which would only count it.");
        explain(
                machine -> MarkRemoval.isOurs(machine.annotation(Names.SKIP_REMEDIATION))
                        && !machine.deleting()
                        && !machine.isReady()
                        && !surplus.contains(machine)
                        && !isLeftOut(machine),
                "Health checks see %s again, and may delete what is not Ready. While its zone is dark such a deletion"
                        + " can hang, and no replacement is created until it ends.");
    }

    static boolean concerns(Machine machine) {
        return machine.detached()
                || MarkRemoval.BORROWED.stream().map(machine::annotation).anyMatch(MarkRemoval::isOurs);
    }

    /** In this order, and none after one that has failed. */
    List<Step> steps() {
        return steps;
    }

    List<String> consequences() {
        return consequences;
    }

    private void settle(MachineSet set) {
        List<Machine> originals = machines(machine -> !machine.deleting()
                && !isLeftOut(machine)
                && home(machine).filter(set::equals).isPresent());
        List<Machine> members = machines(machine -> set.owns(machine) && !machine.deleting());
        if (originals.isEmpty() && members.stream().noneMatch(HandBack::markedByUs)) {
            return;
        }
        // Those that are being deleted, or that another has marked, go first in any case.
        List<Machine> candidates = Stream.concat(members.stream(), originals.stream())
                .filter(machine -> !machine.markedForDeletion() || markedByUs(machine))
                .toList();
        // An original whose Node Cluster API cannot see may well work, which one without a Node does not.
        boolean blind = originals.stream().anyMatch(machine -> machine.node().state() == NodeStatus.State.UNSEEN);
        List<Machine> chosen = new Reattachment(PlacementConstraints.of(state), state, set, originals)
                .choose(
                        candidates,
                        machine -> markedByUs(machine)
                                || (machine.detached() && !machine.isReady())
                                || (blind && !machine.health().hasNode()));
        chosen.stream().filter(machine -> machine.detached() && machine.stays()).forEach(spared::add);
        List<Machine> returning =
                originals.stream().filter(machine -> !spared.contains(machine)).toList();
        List<Machine> going =
                chosen.stream().filter(machine -> !spared.contains(machine)).toList();
        surplus.addAll(going);

        // A set with one Machine too many takes any marked one, so those that stay come first, the Ready
        // before the rest.
        Comparator<Machine> order =
                Comparator.<Machine, Boolean>comparing(going::contains).thenComparing(machine -> !machine.isReady());
        Stream.concat(
                        members.stream()
                                .filter(machine -> going.contains(machine) || markedByUs(machine))
                                .sorted(order),
                        returning.stream().sorted(order))
                .forEach(machine -> steps.add(step(machine, set, going.contains(machine))));
        consequences.add(describe(set, returning, going));
    }

    private boolean isLeftOut(Machine machine) {
        return !deleteDead
                && !machine.deleting()
                && !machine.node().up()
                && Detachment.of(machine)
                        .filter(mark -> mark.cause() != Detachment.Cause.FAILED_LAUNCH)
                        .isPresent();
    }

    private Step step(Machine machine, MachineSet set, boolean goes) {
        Edit edit = MarkRemoval::offMachine;
        if (goes) {
            edit = edit.and(editOf(Action.markForDeletion(machine, PLAIN_MARK), "mark as its MachineSet's surplus"));
        }
        return new Step(
                machine.key(),
                machine.detached()
                        ? edit.and(editOf(new Action.GiveBack(machine, set, Map.of()), "give back to its MachineSet"))
                        : edit);
    }

    private Edit editOf(Action.Patch action, String description) {
        return object -> {
            MergePatch.apply(object, action.patch(object, state.cluster()));
            return List.of(description);
        };
    }

    private String describe(MachineSet set, List<Machine> returning, List<Machine> going) {
        String start = "MachineSet " + set.key() + " desires " + Text.count(set.desired(), "Machine")
                + (returning.isEmpty() ? "." : ", and gets back " + names(returning) + ".");
        if (going.isEmpty()) {
            return start + " No other Machine is marked as its surplus.";
        }
        boolean paused = set.paused() || state.cluster().paused();
        return start + (paused ? " Once it is no longer paused," : "") + " Cluster API then deletes its surplus: "
                + names(going) + "."
                + (going.stream().anyMatch(machine -> machine.node().down())
                        ? " While a zone is dark a deletion there can hang. The set counts such a Machine meanwhile,"
                                + " and so may not replace the next one that it loses."
                        : "");
    }

    private void explain(Predicate<Machine> which, String sentences) {
        List<Machine> machines = machines(which);
        if (!machines.isEmpty()) {
            consequences.add("Cluster " + state.cluster().key() + ": " + sentences.formatted(names(machines)));
        }
    }

    /** The set that a detached Machine came from, even if a rollout has passed it. */
    private Optional<MachineSet> home(Machine machine) {
        return Detachment.of(machine).flatMap(detachment -> state.sets().named(detachment.machineSet()));
    }

    private List<Machine> machines(Predicate<Machine> which) {
        return state.machines().stream().filter(which).toList();
    }

    private static boolean markedByUs(Machine machine) {
        return MarkRemoval.isOurs(machine.annotation(Names.DELETE_MACHINE));
    }

    private static String names(List<Machine> machines) {
        return Text.list(machines.stream()
                .map(machine -> machine.name() + (machine.isReady() ? "" : " (not Ready)"))
                .toList());
    }
}
