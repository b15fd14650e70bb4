package io.zonewarden.cluster.records;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A Cluster's latest move. It is stored before the Machine is deleted, which is what makes "one at a time" and the
 * interval hold across restarts and leaders.
 *
 * @param before the pool's Machines by domain, the moved one included
 * @param othersChecksum a checksum of the pool's other Machines
 * @param policyDigest a digest of the policy and the published domains
 */
public record LastMove(
        Phase phase,
        Instant at,
        String machine,
        String machineUid,
        String pool,
        String from,
        String to,
        Map<String, Integer> before,
        long othersChecksum,
        String setUid,
        long setGeneration,
        String policyDigest) {

    public enum Phase {
        MOVING,
        /** Still moving, but the target has closed or fallen sick meanwhile, so a miss would prove nothing. */
        DISTURBED,
        OVER,
        /** It did not help. */
        STOPPED
    }

    /** Stands in for a record that cannot be read, so that a whole interval passes before the next move. */
    public static LastMove unknown(Instant now) {
        return new LastMove(Phase.OVER, now, "", "", "", "", "", Map.of(), 0, "", 0, "");
    }

    /** Stored records hold this digest, so the text must stay as it is, whatever fields a policy gains. */
    public static String policyDigest(PlacementPolicy policy, Cluster cluster) {
        String domains = policy.domains().entrySet().stream()
                .map(domain ->
                        domain.getKey() + "=Domain[weight=" + domain.getValue().weight() + ", maxMachines="
                                + domain.getValue().maxMachines() + ", cordoned="
                                + domain.getValue().cordoned() + "]")
                .collect(Collectors.joining(", "));
        return Text.digest(
                "PlacementPolicy[mode=%s, domains={%s}, balancedScaleDown=%s, rebalance=%s, rebalanceInterval=%s] %s"
                                .formatted(
                                        policy.mode(),
                                        domains,
                                        policy.balancedScaleDown(),
                                        policy.rebalance(),
                                        policy.rebalanceInterval(),
                                        cluster.domainNames())
                        + (policy.surge().equals(PlacementPolicy.NONE.surge())
                                ? ""
                                : " " + policy.surge().forRebalancing() + " "
                                        + policy.surge().includeUnassigned()),
                16);
    }

    public boolean inFlight() {
        return phase == Phase.MOVING || phase == Phase.DISTURBED;
    }

    public LastMove in(Phase next) {
        return new LastMove(
                next,
                at,
                machine,
                machineUid,
                pool,
                from,
                to,
                before,
                othersChecksum,
                setUid,
                setGeneration,
                policyDigest);
    }

    /** The pool's one new Machine. Empty when others have come or gone too. */
    public Optional<Machine> replacementAmong(List<Machine> members) {
        long added = checksum(members) - othersChecksum;
        return members.stream()
                .filter(member -> checksum(List.of(member)) == added)
                .findFirst();
    }

    public static long checksum(List<Machine> machines) {
        return machines.stream()
                .mapToLong(machine -> Long.parseLong(Text.digest(machine.uid(), 12), 16))
                .sum();
    }

    public String describe() {
        return describe(machine, pool, from, to);
    }

    public static String describe(String machine, String pool, String from, String to) {
        return "the move of Machine " + machine + " of " + pool + " from " + from + " to " + to;
    }
}
