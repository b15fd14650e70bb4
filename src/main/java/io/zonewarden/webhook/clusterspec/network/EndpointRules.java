package io.zonewarden.webhook.clusterspec.network;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Nodes and pods must be able to reach the API endpoint. An empty host, or port 0, is one that is not set yet. */
public final class EndpointRules {
    /** Providers of managed control planes, such as EKS, write a URL. */
    private static final Pattern URL = Pattern.compile("https://(?:\\[(.*)]|([^/]*))/?");

    private static final int HIGHEST_PORT = 65_535;

    private EndpointRules() {}

    /** @param endpoint a mapping of host and port */
    public static void check(Findings findings, FieldPath endpoint, Ranges ranges) {
        checkHost(findings, endpoint.child("host"), ranges);
        checkPort(findings, Rule.ENDPOINT_INVALID, endpoint.child("port"), 0);
    }

    public static void checkHost(Findings findings, FieldPath path, Ranges ranges) {
        JsonNode value = findings.at(path);
        if (!Json.isSet(value) || "".equals(value.textValue())) {
            return;
        }
        Matcher url = URL.matcher(Json.text(value));
        String host = url.matches() ? url.group(url.group(1) == null ? 2 : 1) : Json.text(value);
        if (Addresses.canonicalHost(host).isEmpty()) {
            findings.add(
                    Rule.ENDPOINT_INVALID,
                    path,
                    Findings.show(value) + " is not a host; use an IP address or a DNS name, without a port or a path");
        }
        ranges.requireOutside(findings, Rule.ENDPOINT_IN_RANGE, path, host);
    }

    public static void checkPort(Findings findings, Rule rule, FieldPath path, int lowest) {
        JsonNode port = findings.at(path);
        if (Json.isSet(port) && !(port.isInt() && port.intValue() >= lowest && port.intValue() <= HIGHEST_PORT)) {
            findings.add(
                    rule, path, Findings.show(port) + " is not a port; use a number from 1 to 65535, without quotes");
        }
    }
}
