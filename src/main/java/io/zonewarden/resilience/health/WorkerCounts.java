package io.zonewarden.resilience.health;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.NodeStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A Cluster's MachineDeployments and workers, counted. */
record WorkerCounts(List<ObservedDeployment> deployments, List<Machine> workers) {
    WorkerCounts {
        deployments = deployments.stream()
                .sorted(Comparator.comparing(ObservedDeployment::name))
                .toList();
        workers = workers.stream().sorted(Comparator.comparing(Machine::name)).toList();
    }

    /** Workers that can stand in for each other, and how many of them are wanted. */
    record Group(int desired, List<Machine> members) {
        int count(Predicate<Machine> test) {
            return (int) members.stream().filter(test).count();
        }

        boolean lacking() {
            return count(WorkerCounts::isAvailable) < desired;
        }

        boolean changing() {
            return members.size() != desired || count(member -> member.joining() || member.deleting()) > 0;
        }

        HealthReport.Counts counts() {
            return new HealthReport.Counts(
                    desired, count(member -> member.node().registered()), count(WorkerCounts::isAvailable));
        }
    }

    static WorkerCounts of(List<MachineDeployment> deployments, List<Machine> machines, NodeObservation observation) {
        return new WorkerCounts(
                deployments.stream().map(ObservedDeployment::of).toList(),
                machines.stream()
                        .filter(machine -> !machine.controlPlane() && !machine.detached())
                        .map(observation::applyTo)
                        .toList());
    }

    /** Pods can be scheduled there. */
    static boolean isAvailable(Machine worker) {
        return worker.works() && !worker.deleting() && worker.node().state() != NodeStatus.State.CORDONED;
    }

    /** By {@link ObservedDeployment#group}, so that one's surplus hides no other's lack. */
    Map<String, Group> groups() {
        Map<String, Integer> desired = new TreeMap<>();
        deployments.forEach(deployment -> desired.merge(deployment.group(), deployment.desired(), Integer::sum));
        Map<String, List<Machine>> members = workers.stream().collect(groupingBy(Machine::deployment));
        Map<String, Group> groups = new TreeMap<>();
        members.forEach((group, its) -> groups.put(group, desiringWhatExists(its)));
        desired.forEach((group, count) -> groups.put(group, new Group(count, members.getOrDefault(group, List.of()))));
        return groups;
    }

    SortedMap<String, Group> domains() {
        SortedMap<String, Group> domains = new TreeMap<>();
        where(worker -> !worker.zone().isEmpty())
                .collect(groupingBy(Machine::zone))
                .forEach((domain, members) -> domains.put(domain, desiringWhatExists(members)));
        return domains;
    }

    Group all() {
        return new Group(groups().values().stream().mapToInt(Group::desired).sum(), workers);
    }

    Stream<Machine> where(Predicate<Machine> test) {
        return workers.stream().filter(test);
    }

    private static Group desiringWhatExists(List<Machine> members) {
        return new Group(
                (int) members.stream().filter(member -> !member.deleting()).count(), members);
    }
}
