package io.zonewarden.cli.cordon;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.Table;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.DrainingMachine;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Machines that are in one domain of some Clusters at one moment, and what its drain does with each. */
record DrainReport(String domain, List<ClusterDrain> clusters) {
    record ClusterDrain(ClusterState state, List<DrainingMachine> left) {}

    static DrainReport of(String domain, List<ClusterState> states, Replacements replacements) {
        return new DrainReport(
                domain,
                states.stream()
                        .map(state -> new ClusterDrain(state, leftIn(domain, state, replacements)))
                        .toList());
    }

    /** The drain's cordon would have a Cluster's new Machines denied. */
    void requireSomewhereToGo() {
        List<String> stranded = clusters.stream()
                .map(ClusterDrain::state)
                .filter(state -> new PlacementRule(
                                PlacementConstraints.of(state),
                                new SpreadGroup(SpreadGroup.LOOSE_WORKERS, ""),
                                List.of(MachineCounts.of(state.machines())),
                                state.now())
                        .eligible()
                        .isEmpty())
                .map(state -> state.cluster().key().toString())
                .toList();
        if (!stranded.isEmpty()) {
            throw new CommandFailure("nothing was changed, as " + domain + " is the last eligible domain of "
                    + Text.list(stranded) + "; uncordon another, raise its maxMachines, or leave that Cluster out");
        }
    }

    boolean underWay() {
        return all().anyMatch(DrainReport::moves);
    }

    long workersLeft() {
        return all().filter(item -> !item.machine().controlPlane()).count();
    }

    List<String> plan() {
        List<String> lines = table(all());
        long moving = all().filter(DrainReport::moves).count();
        lines.add(Text.count(moving, "Machine") + " to move out of " + domain + " in "
                + Text.count(clusters.size(), "Cluster") + "; " + (all().count() - moving) + " cannot be moved.");
        return lines;
    }

    /** A line for each Machine that has news, and then the count if that has changed. */
    List<String> changesSince(DrainReport before) {
        Map<Key, String> told =
                before.all().collect(Collectors.toMap(item -> item.machine().key(), DrainReport::progress));
        List<String> lines = new ArrayList<>();
        all().filter(item -> !progress(item).equals(told.remove(item.machine().key())) && moves(item))
                .forEach(item -> lines.add("  " + item.machine().key() + " " + progress(item)));
        told.keySet().stream().sorted().forEach(machine -> lines.add("  " + machine + " is gone"));
        if (underWay() && !remaining().equals(before.remaining())) {
            lines.add(remaining());
        }
        return lines;
    }

    List<String> result() {
        List<String> lines = table(all());
        boolean unsure = all().map(DrainingMachine::machine)
                .anyMatch(machine -> !machine.controlPlane() && machine.zone().isEmpty());
        lines.add(
                workersLeft() == 0
                        ? "No worker is left in " + domain + "."
                        : Text.count(workersLeft(), "worker") + (unsure ? " may have" : "") + " stayed in " + domain
                                + ".");
        return lines;
    }

    ArrayNode toJson() {
        ArrayNode json = Json.array();
        all().forEach(item -> json.addObject()
                .put("namespace", item.machine().key().namespace())
                .put("cluster", item.machine().clusterName())
                .put("name", item.machine().name())
                .put("pool", item.machine().pool())
                .put("state", state(item))
                .put("reason", item.reason()));
        return json;
    }

    private static List<DrainingMachine> leftIn(String domain, ClusterState state, Replacements replacements) {
        if (state.policy().domain(domain).drain()) {
            // A preview asks the API server, which a Cluster with nothing left need not cost.
            boolean done = state.machines().stream()
                    .noneMatch(machine ->
                            machine.zone().isEmpty() || machine.zone().equals(domain));
            return done ? List.of() : new Preview(state, replacements).drain(domain);
        }
        String why = state.cluster().domainNames().contains(domain)
                ? "the drain has ended"
                : "its Cluster does not publish " + domain + " now; run this again once it does";
        return state.machines().stream()
                .filter(machine -> machine.zone().equals(domain))
                .map(machine -> new DrainingMachine(machine, DrainingMachine.State.UNMOVABLE, why))
                .toList();
    }

    private Stream<DrainingMachine> all() {
        return clusters.stream().flatMap(cluster -> cluster.left().stream());
    }

    private String remaining() {
        long draining = clusters.stream()
                .filter(cluster -> cluster.left().stream().anyMatch(DrainReport::moves))
                .count();
        return Text.count(all().filter(DrainReport::moves).count(), "Machine") + " to go in "
                + Text.count(draining, "Cluster") + ".";
    }

    private static List<String> table(Stream<DrainingMachine> items) {
        List<List<String>> rows = new ArrayList<>();
        items.forEach(item -> rows.add(
                List.of(item.machine().cluster().toString(), item.machine().name(), state(item), item.reason())));
        if (!rows.isEmpty()) {
            rows.add(0, List.of("CLUSTER", "MACHINE", "STATE", "REASON"));
        }
        return new ArrayList<>(Table.lines(rows));
    }

    private static boolean moves(DrainingMachine item) {
        return item.state() != DrainingMachine.State.UNMOVABLE;
    }

    private static String state(DrainingMachine item) {
        return item.state().name().toLowerCase(Locale.ROOT);
    }

    private static String progress(DrainingMachine item) {
        return "is " + state(item) + (item.reason().isEmpty() ? "" : ": " + item.reason());
    }
}
