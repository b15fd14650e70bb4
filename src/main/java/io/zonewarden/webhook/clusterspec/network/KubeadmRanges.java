package io.zonewarden.webhook.clusterspec.network;

import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What kubeadm's ValidateNetworking asks of a cluster's ranges. If they fail it, the first Machine never starts. */
public final class KubeadmRanges {
    private static final String DEFAULT_SERVICES = "10.96.0.0/12";

    /** kubeadm's PodSubnetNodeMaskMaxDiff. */
    private static final int MOST_NODE_BITS = 16;

    private KubeadmRanges() {}

    /** For a Cluster that leaves out its service range, at the given path. */
    public static void checkDefaultServices(Findings findings, List<Block> pods, FieldPath services) {
        Block fallback = Block.parse(services, DEFAULT_SERVICES).orElseThrow().asDefault();
        pods.forEach(block -> RangeRules.checkApart(findings, block, fallback));
    }

    public static void checkCount(Findings findings, List<Block> pods) {
        Map<String, Block> firstOfFamily = new HashMap<>();
        for (Block block : pods) {
            Block first = firstOfFamily.putIfAbsent(block.family(), block);
            // Overlapping ranges are reported already.
            if (first != null && !first.contains(block) && !block.contains(first)) {
                findings.add(
                        Rule.POD_CIDR_COUNT,
                        block.path(),
                        block.label() + " is another " + block.family() + " pod range beside " + first.label()
                                + ", and kubeadm takes one of each family; keep one",
                        block.family());
            }
        }
    }

    /**
     * @param arguments those of kube-controller-manager
     * @param alsoNarrow false where {@link RangeRules} reports the ranges that are too small
     */
    public static void checkSize(Findings findings, Block pods, Map<String, String> arguments, boolean alsoNarrow) {
        String argument = "node-cidr-mask-size-" + pods.family().toLowerCase(Locale.ROOT);
        String mask = arguments.getOrDefault(argument, String.valueOf(RangeRules.defaultNodeMask(pods)));
        if ("false".equals(arguments.get("allocate-node-cidrs")) || !mask.matches("\\d{1,3}")) {
            return;
        }
        int narrowest = Integer.parseInt(mask);
        int widest = Math.max(0, narrowest - MOST_NODE_BITS);
        int prefix = pods.network().getPrefixLength();
        if (prefix < widest || (alsoNarrow && prefix > narrowest)) {
            findings.add(
                    Rule.POD_CIDR_SIZE,
                    pods.path(),
                    pods.label() + " is too " + (prefix < widest ? "wide" : "small")
                            + " for kubeadm, which gives each node a /" + narrowest + "; use /" + widest + " to /"
                            + narrowest + ", or set the controller manager's argument " + argument);
        }
    }
}
