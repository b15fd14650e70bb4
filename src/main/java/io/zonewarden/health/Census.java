package io.zonewarden.health;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A Cluster's MachineDeployments and workers, counted. */
record Census(List<Deployment> deployments, List<Member> workers) {
    Census {
        deployments = deployments.stream()
                .sorted(Comparator.comparing(Deployment::name))
                .toList();
        workers = workers.stream().sorted(Comparator.comparing(Member::name)).toList();
    }

    /** Workers that can stand in for each other, and how many of them are wanted. */
    record Group(int desired, List<Member> members) {
        int count(Predicate<Member> test) {
            return (int) members.stream().filter(test).count();
        }

        boolean lacking() {
            return count(Member::available) < desired;
        }

        boolean changing() {
            return members.size() != desired || count(member -> member.joining() || member.deleting()) > 0;
        }

        Report.Counts counts() {
            return new Report.Counts(desired, count(member -> member.node().registered()), count(Member::available));
        }
    }

    static Census of(List<MachineDeployment> deployments, List<Machine> machines, Sight sight) {
        return new Census(
                deployments.stream().map(Deployment::of).toList(),
                machines.stream()
                        .filter(machine -> !machine.controlPlane())
                        .map(machine -> Member.of(machine, sight))
                        .toList());
    }

    /** By {@link Deployment#group}, so that one's surplus hides no other's lack. */
    Map<String, Group> groups() {
        Map<String, Integer> desired = new TreeMap<>();
        deployments.forEach(deployment -> desired.merge(deployment.group(), deployment.desired(), Integer::sum));
        Map<String, List<Member>> members = workers.stream().collect(groupingBy(Member::group));
        Map<String, Group> groups = new TreeMap<>();
        members.forEach((group, its) -> groups.put(group, wantingThemselves(its)));
        desired.forEach((group, count) -> groups.put(group, new Group(count, members.getOrDefault(group, List.of()))));
        return groups;
    }

    SortedMap<String, Group> domains() {
        SortedMap<String, Group> domains = new TreeMap<>();
        where(worker -> !worker.domain().isEmpty())
                .collect(groupingBy(Member::domain))
                .forEach((domain, members) -> domains.put(domain, wantingThemselves(members)));
        return domains;
    }

    Group all() {
        return new Group(groups().values().stream().mapToInt(Group::desired).sum(), workers);
    }

    Stream<Member> where(Predicate<Member> test) {
        return workers.stream().filter(test);
    }

    private static Group wantingThemselves(List<Member> members) {
        return new Group(
                (int) members.stream().filter(member -> !member.deleting()).count(), members);
    }
}
