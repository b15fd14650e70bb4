package io.zonewarden.webhook.clusterspec.network;

import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A wrong range shows up weeks later as lost packets, when it can no longer be changed. */
public final class RangeRules {
    /** The cluster's DNS takes the tenth service address. */
    private static final int FEWEST_SERVICE_BITS = 4;

    /** kubeadm's MaximumBitsForServiceSubnet. */
    private static final int MOST_SERVICE_BITS = 20;

    private RangeRules() {}

    /** @param defaultNodeMasks false where the real ones are known, and {@link KubeadmRanges} holds pod ranges to them */
    public static void check(Findings findings, Ranges ranges, boolean defaultNodeMasks) {
        for (Block pods : ranges.pods()) {
            int mask = defaultNodeMask(pods);
            checkBlock(
                    findings,
                    pods,
                    defaultNodeMasks ? pods.network().getBitCount() - mask : 0,
                    "one node is given a /" + mask);
            ranges.services().forEach(services -> checkApart(findings, pods, services));
        }
        checkPodBlocksApart(findings, ranges.pods());
        checkServiceBlocks(findings, ranges.services());
        checkFamilies(findings, ranges);
    }

    /** The prefix length of the share that kube-controller-manager gives each node. */
    static int defaultNodeMask(Block pods) {
        return pods.network().isIPv4() ? 24 : 64;
    }

    private static void checkBlock(Findings findings, Block block, int fewestBits, String consequence) {
        if (block.hostBitsSet()) {
            findings.add(
                    Rule.CIDR_HOST_BITS,
                    block.path(),
                    block.label() + " has host bits set; write "
                            + block.network().toCanonicalString());
        }
        if (block.hostBits() < fewestBits) {
            findings.add(
                    Rule.CIDR_TOO_SMALL,
                    block.path(),
                    block.label() + " is too small to be of use: " + consequence + "; use /"
                            + (block.network().getBitCount() - fewestBits) + " or wider");
        }
    }

    static void checkApart(Findings findings, Block pods, Block services) {
        if (services.contains(pods)) {
            findings.add(
                    Rule.PODS_IN_SERVICES,
                    (Json.isSet(findings.at(pods.path())) ? pods : services).path(),
                    "the pod range " + pods.label() + (pods.contains(services) ? " is the same as" : " is inside")
                            + " the service range " + services.label() + "; use ranges that do not overlap",
                    subject(pods, services));
        } else if (pods.contains(services)) {
            findings.add(
                    Rule.SERVICES_IN_PODS,
                    (Json.isSet(findings.at(services.path())) ? services : pods).path(),
                    "the service range " + services.label() + " is inside the pod range " + pods.label()
                            + ", which only some network plugins allow; prefer ranges that do not overlap");
        }
    }

    private static void checkPodBlocksApart(Findings findings, List<Block> blocks) {
        for (int i = 1; i < blocks.size(); i++) {
            Block block = blocks.get(i);
            for (Block earlier : blocks.subList(0, i)) {
                if (earlier.contains(block) || block.contains(earlier)) {
                    findings.add(
                            Rule.POD_CIDRS_OVERLAP,
                            block.path(),
                            "the pod range " + block.label() + " overlaps the pod range " + earlier.label()
                                    + "; remove or move one",
                            subject(block, earlier));
                }
            }
        }
    }

    private static void checkServiceBlocks(Findings findings, List<Block> blocks) {
        Map<String, Block> firstOfFamily = new HashMap<>();
        for (Block block : blocks) {
            checkBlock(findings, block, FEWEST_SERVICE_BITS, "DNS takes the tenth address");
            if (block.hostBits() > MOST_SERVICE_BITS) {
                findings.add(
                        Rule.SERVICE_CIDR_TOO_WIDE,
                        block.path(),
                        block.label() + " is wider than kubeadm accepts; use /"
                                + (block.network().getBitCount() - MOST_SERVICE_BITS) + " or narrower");
            }
            Block first = firstOfFamily.putIfAbsent(block.family(), block);
            if (first != null) {
                findings.add(
                        Rule.SERVICE_CIDR_COUNT,
                        block.path(),
                        block.label() + " is another " + block.family() + " service range beside " + first.label()
                                + "; keep at most two, one of each family",
                        block.family());
            }
        }
    }

    private static void checkFamilies(Findings findings, Ranges ranges) {
        Set<String> podFamilies = ranges.pods().stream().map(Block::family).collect(Collectors.toSet());
        if (!podFamilies.isEmpty()
                && !ranges.services().isEmpty()
                && ranges.services().stream().noneMatch(block -> podFamilies.contains(block.family()))) {
            Block services = ranges.services().get(0);
            findings.add(
                    Rule.IP_FAMILY_MISMATCH,
                    services.path(),
                    "services are " + services.family() + " and pods are "
                            + ranges.pods().get(0).family()
                            + ", so no service could reach a pod; give both a range of one family");
        }
    }

    /** The same whichever comes first, and however each is spelt. */
    private static String subject(Block one, Block other) {
        return new TreeSet<>(List.of(
                        one.network().toCanonicalString(), other.network().toCanonicalString()))
                .toString();
    }
}
