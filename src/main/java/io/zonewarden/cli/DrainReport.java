package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.zonewarden.disruption.Draining;
import io.zonewarden.disruption.Preview;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Machines that are in one domain of some Clusters at one moment, and what its drain does with each. */
record DrainReport(String domain, List<ClusterDrain> clusters) {
    record ClusterDrain(ClusterSnapshot snapshot, List<Draining> left) {}

    static DrainReport of(String domain, List<ClusterSnapshot> snapshots, Optional<KubeApi> api) {
        return new DrainReport(
                domain,
                snapshots.stream()
                        .map(snapshot -> new ClusterDrain(snapshot, leftIn(domain, snapshot, api)))
                        .toList());
    }

    /** The drain's cordon would have a Cluster's new Machines denied. */
    void requireSomewhereToGo() {
        List<String> stranded = clusters.stream()
                .map(ClusterDrain::snapshot)
                .filter(snapshot -> new PlacementRule(
                                Terms.of(snapshot),
                                new Group(Group.LOOSE_WORKERS, ""),
                                List.of(Census.of(snapshot.machines())),
                                snapshot.now())
                        .eligible()
                        .isEmpty())
                .map(snapshot -> snapshot.cluster().key().toString())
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
        boolean unsure = all().map(Draining::machine)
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
                .put("name", item.machine().key().name())
                .put("pool", item.machine().pool())
                .put("state", state(item))
                .put("reason", item.reason()));
        return json;
    }

    private static List<Draining> leftIn(String domain, ClusterSnapshot snapshot, Optional<KubeApi> api) {
        if (snapshot.policy().domain(domain).drain()) {
            // A preview asks the API server, which a Cluster with nothing left need not cost.
            boolean done = snapshot.machines().stream()
                    .noneMatch(machine ->
                            machine.zone().isEmpty() || machine.zone().equals(domain));
            return done ? List.of() : new Preview(snapshot, api).drain(domain);
        }
        String why = snapshot.cluster().domainNames().contains(domain)
                ? "the drain has ended"
                : "its Cluster does not publish " + domain + " now; run this again once it does";
        return snapshot.machines().stream()
                .filter(machine -> machine.zone().equals(domain))
                .map(machine -> new Draining(machine, Draining.State.UNMOVABLE, why))
                .toList();
    }

    private Stream<Draining> all() {
        return clusters.stream().flatMap(cluster -> cluster.left().stream());
    }

    private String remaining() {
        long draining = clusters.stream()
                .filter(cluster -> cluster.left().stream().anyMatch(DrainReport::moves))
                .count();
        return Text.count(all().filter(DrainReport::moves).count(), "Machine") + " to go in "
                + Text.count(draining, "Cluster") + ".";
    }

    private static List<String> table(Stream<Draining> items) {
        List<List<String>> rows = new ArrayList<>();
        items.forEach(item -> rows.add(List.of(
                item.machine().cluster().toString(), item.machine().key().name(), state(item), item.reason())));
        if (!rows.isEmpty()) {
            rows.add(0, List.of("CLUSTER", "MACHINE", "STATE", "REASON"));
        }
        return new ArrayList<>(Table.lines(rows));
    }

    private static boolean moves(Draining item) {
        return item.state() != Draining.State.UNMOVABLE;
    }

    private static String state(Draining item) {
        return item.state().name().toLowerCase(Locale.ROOT);
    }

    private static String progress(Draining item) {
        return "is " + state(item) + (item.reason().isEmpty() ? "" : ": " + item.reason());
    }
}
