package io.zonewarden.webhook.clusterspec.network;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import io.zonewarden.platform.text.NameSyntax;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The syntax of IP addresses and DNS names, as Kubernetes reads them. */
public final class Addresses {
    private static final String DOTTED = "(0|[1-9]\\d{0,2})(\\.(0|[1-9]\\d{0,2})){3}";

    /** The library also reads ranges, wildcards, zones and short or octal forms, all of which Go refuses. */
    private static final Pattern PLAIN =
            Pattern.compile(DOTTED + "|(\\p{XDigit}{0,4}:){2,8}(\\p{XDigit}{0,4}|" + DOTTED + ")");

    private static final Pattern ENDS_IN_NUMBER = Pattern.compile("(^|\\.)\\d+$");
    private static final int LONGEST_NAME = 253;

    private Addresses() {}

    /** An IPv4 address in IPv6 form is that IPv4 address, as it is to Go. */
    public static Optional<IPAddress> ip(String text) {
        return asWritten(text).map(Addresses::unmapped);
    }

    /** RFC 1123, in lower case. */
    public static boolean isDnsSubdomain(String text) {
        return text.length() <= LONGEST_NAME
                && Arrays.stream(text.split("\\.", -1)).allMatch(NameSyntax::isDnsLabel);
    }

    /** One spelling for all the ways to write a host; empty unless it is an IP address or a host name. */
    public static Optional<String> canonicalHost(String text) {
        Optional<IPAddress> address = ip(text);
        if (address.isPresent()) {
            return Optional.of(address.get().toCanonicalString());
        }
        String name = text.toLowerCase(Locale.ROOT);
        String bare = name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
        // A name that ends in a number is a mistyped address, such as 10.0.0.256.
        return isDnsSubdomain(bare) && !ENDS_IN_NUMBER.matcher(bare).find() ? Optional.of(bare) : Optional.empty();
    }

    static Optional<IPAddress> asWritten(String text) {
        return PLAIN.matcher(text).matches()
                ? Optional.ofNullable(new IPAddressString(text).getAddress())
                : Optional.empty();
    }

    static IPAddress unmapped(IPAddress address) {
        return address.isIPv6() && address.toIPv6().isIPv4Mapped()
                ? address.toIPv6().getEmbeddedIPv4Address()
                : address;
    }
}
