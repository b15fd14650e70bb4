package io.zonewarden.webhook.clusterspec.pharos;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Addresses;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code hosts} section. Values of the wrong type are the schema's to report. */
final class HostRules {
    private static final FieldPath HOSTS = FieldPath.of("hosts");
    private static final String DEFAULT_SSH_PORT = "22";

    private HostRules() {}

    static void check(Findings findings, Ranges ranges, boolean hostsElsewhere) {
        List<FieldPath> hosts = findings.items(HOSTS);
        Map<String, FieldPath> firstAt = new HashMap<>();
        for (FieldPath host : hosts) {
            address(findings, host.child("address"))
                    .ifPresent(address -> checkUnique(findings, host, address, firstAt));
            address(findings, host.child("private_address"));
            address(findings, host.child("bastion", "address"));
            for (FieldPath path : List.of(host.child("address"), host.child("private_address"))) {
                ranges.requireOutside(findings, Rule.HOST_IN_RANGE, path, Json.text(findings.at(path)));
            }
            if (Json.text(findings.at(host), "container_runtime").equals("cri-o")) {
                findings.add(
                        Rule.RUNTIME_CRI_O,
                        host.child("container_runtime"),
                        "only older Pharos releases support cri-o; use containerd or docker");
            }
            NodeMetadataRules.check(findings, host);
        }
        if (!hostsElsewhere) {
            checkWholeList(findings, hosts);
        }
    }

    private static Optional<String> address(Findings findings, FieldPath path) {
        JsonNode value = findings.at(path);
        Optional<String> address = Addresses.canonicalHost(Json.text(value));
        if (value.isTextual() && address.isEmpty()) {
            findings.add(
                    Rule.HOST_INVALID,
                    path,
                    Findings.show(value) + " is not a host; use an IP address or a DNS name, without a user or a port");
        }
        return address;
    }

    private static void checkUnique(Findings findings, FieldPath host, String address, Map<String, FieldPath> firstAt) {
        String port = Text.truncate(findings.at(host.child("ssh_port")).asText(DEFAULT_SSH_PORT), 20);
        String machine = address + " with SSH port " + port;
        FieldPath first = firstAt.putIfAbsent(machine, host);
        if (first != null) {
            findings.add(
                    Rule.HOST_DUPLICATE,
                    host.child("address"),
                    first + " and " + host + " are both " + machine
                            + "; remove one, or correct its address or ssh_port",
                    machine);
        }
    }

    private static void checkWholeList(Findings findings, List<FieldPath> hosts) {
        if (hosts.isEmpty()) {
            if (!Json.isSet(findings.at(HOSTS)) || findings.at(HOSTS).isArray()) {
                findings.add(
                        Rule.NO_MASTER,
                        HOSTS,
                        "there are no hosts; list at least one master or, if they come from Terraform, use --no-hosts"
                                + " (on a ConfigMap, the annotation " + PharosConfigMap.NO_HOSTS + ": \"true\")",
                        "");
            }
            return;
        }
        if (hosts.stream()
                .map(host -> Json.text(findings.at(host), "role"))
                .noneMatch(role -> role.equals("master") || Template.in(role).isPresent())) {
            findings.add(Rule.NO_MASTER, HOSTS, "no host is a master; give at least one role: master", "");
        }
        FieldPath path = FieldPath.of("network", "dns_replicas");
        long replicas = findings.at(path).asLong();
        if (replicas > hosts.size()) {
            findings.add(
                    Rule.DNS_REPLICAS,
                    path,
                    replicas + " DNS replicas do not fit on " + Text.count(hosts.size(), "host") + "; use at most "
                            + hosts.size(),
                    String.valueOf(replicas));
        }
    }
}
