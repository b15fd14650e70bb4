package io.zonewarden.webhook.clusterspec.network;

import inet.ipaddr.IPAddress;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.List;
import java.util.Optional;

/** A cluster's pod and service blocks, as far as they parse. */
public record Ranges(List<Block> pods, List<Block> services) {
    public static final Ranges NONE = new Ranges(List.of(), List.of());

    /** Reports a host that is an IP address inside a range. A name passes: it is never resolved. */
    public void requireOutside(Findings findings, Rule rule, FieldPath path, String host) {
        Addresses.ip(host)
                .flatMap(address -> holder("service", services, address).or(() -> holder("pod", pods, address)))
                .ifPresent(range -> findings.add(
                        rule,
                        path,
                        host + " is inside the " + range + ", so the cluster would route it wrongly; move the range"
                                + " or use another address",
                        host));
    }

    /** @param mayEqualPods whether some network plugins give pods their addresses from the nodes' network */
    public void requireOutside(Findings findings, Block nodes, boolean mayEqualPods) {
        if (mayEqualPods && pods.stream().anyMatch(nodes::sameRange)) {
            findings.addExcused(
                    Rule.NODE_NETWORK_IN_RANGE,
                    nodes.path(),
                    "the nodes' network " + nodes.label() + " is also the pod range; use ranges that do not overlap",
                    nodes.label(),
                    "right only if the provider's own network plugin gives pods their addresses");
            return;
        }
        holder("service", services, nodes.network())
                .or(() -> holder("pod", pods, nodes.network()))
                .ifPresent(range -> findings.add(
                        Rule.NODE_NETWORK_IN_RANGE,
                        nodes.path(),
                        "the nodes' network " + nodes.label() + " is inside the " + range
                                + ", so the cluster would route it wrongly; use ranges that do not overlap"));
    }

    private static Optional<String> holder(String use, List<Block> blocks, IPAddress address) {
        return blocks.stream()
                .filter(block -> block.network().contains(address))
                .findFirst()
                .map(block -> use + " range " + block.label());
    }
}
