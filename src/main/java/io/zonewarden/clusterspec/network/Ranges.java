package io.zonewarden.clusterspec.network;

import inet.ipaddr.IPAddress;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.manifest.FieldPath;
import java.util.List;
import java.util.Optional;

/** A cluster's pod and service blocks, as far as they parse. */
public record Ranges(List<Block> pods, List<Block> services) {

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

    private static Optional<String> holder(String use, List<Block> blocks, IPAddress address) {
        return blocks.stream()
                .filter(block -> block.network().contains(address))
                .findFirst()
                .map(block -> use + " range " + block.label());
    }
}
