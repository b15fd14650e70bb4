package io.zonewarden.webhook.clusterspec.network;

import com.fasterxml.jackson.databind.JsonNode;
import inet.ipaddr.IPAddress;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A CIDR block. Two of them are either apart, or one holds the other.
 *
 * @param label how messages name it
 * @param network without host bits
 */
public record Block(FieldPath path, String label, IPAddress network, boolean hostBitsSet) {
    private static final Pattern CIDR = Pattern.compile("([^/]+)/(\\d{1,3})");

    public static Optional<Block> parse(FieldPath path, String text) {
        Matcher parts = CIDR.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Addresses.asWritten(parts.group(1)).flatMap(written -> {
            int hostBits = written.getBitCount() - Integer.parseInt(parts.group(2));
            if (hostBits < 0) {
                return Optional.empty();
            }
            IPAddress address = hostBits <= Integer.SIZE ? Addresses.unmapped(written) : written;
            IPAddress network = address.toPrefixBlock(address.getBitCount() - hostBits);
            return Optional.of(
                    new Block(path, text, network, !network.getValue().equals(address.getValue())));
        });
    }

    /** The block in a field, or a finding. */
    public static Optional<Block> read(Findings findings, FieldPath path) {
        JsonNode value = findings.at(path);
        Optional<Block> block = parse(path, Json.text(value));
        if (block.isEmpty()) {
            findings.add(
                    Rule.CIDR_INVALID,
                    path,
                    Findings.show(value) + " is not a CIDR; write one address and its prefix length, without spaces or"
                            + " leading zeros, such as 10.244.0.0/16 or fd00:10:244::/56");
        }
        return block;
    }

    /** The same block, for a field that was left out. */
    public Block asDefault() {
        return new Block(path, label + " (the default)", network, hostBitsSet);
    }

    public String family() {
        return network.isIPv4() ? "IPv4" : "IPv6";
    }

    public boolean sameRange(Block other) {
        return contains(other) && other.contains(this);
    }

    boolean contains(Block other) {
        return network.contains(other.network);
    }

    int hostBits() {
        return network.getBitCount() - network.getPrefixLength();
    }
}
