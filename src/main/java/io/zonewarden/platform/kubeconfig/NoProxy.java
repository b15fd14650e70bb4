package io.zonewarden.platform.kubeconfig;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import io.netty.util.NetUtil;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NO_PROXY as Go reads it. Names are never resolved, and an entry that means nothing matches nothing. */
record NoProxy(String entries) {
    private static final Pattern WITH_PORT = Pattern.compile("(?:\\[(.+)]|([^:]+)):(\\d*)");

    /** @param host a name, or an address without brackets */
    boolean covers(String host, int port) {
        String name = host.toLowerCase(Locale.ROOT);
        return name.equals("localhost")
                || address(name).filter(IPAddress::isLoopback).isPresent()
                || Arrays.stream(entries.toLowerCase(Locale.ROOT).split(","))
                        .anyMatch(entry -> matches(entry.strip(), name, port));
    }

    private static boolean matches(String entry, String host, int port) {
        if (entry.equals("*")) {
            return true;
        }
        Matcher split = WITH_PORT.matcher(entry);
        if (!split.matches()) {
            return matches(entry, host);
        }
        return (split.group(3).isEmpty() || split.group(3).equals(String.valueOf(port)))
                && matches(split.group(split.group(1) == null ? 2 : 1), host);
    }

    private static boolean matches(String entry, String host) {
        Optional<IPAddress> address = address(host);
        if (address.isPresent()) {
            IPAddress block =
                    isAddress(entry.replaceFirst("/\\d+$", "")) ? new IPAddressString(entry).getAddress() : null;
            return block != null && block.toPrefixBlock().contains(address.get());
        }
        String domain = entry.startsWith("*.") ? entry.substring(1) : entry;
        return domain.startsWith(".")
                ? host.endsWith(domain)
                : !domain.isEmpty() && (host.equals(domain) || host.endsWith("." + domain));
    }

    private static Optional<IPAddress> address(String text) {
        return isAddress(text) ? Optional.ofNullable(new IPAddressString(text).getAddress()) : Optional.empty();
    }

    /** The address library also takes ranges and wildcards, which Go does not. */
    private static boolean isAddress(String text) {
        return NetUtil.isValidIpV4Address(text) || NetUtil.isValidIpV6Address(text);
    }
}
