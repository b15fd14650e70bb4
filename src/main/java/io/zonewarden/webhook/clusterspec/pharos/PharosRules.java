package io.zonewarden.webhook.clusterspec.pharos;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.EndpointRules;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Everything that can be told from one {@code cluster.yml}. No file that it names is opened. */
public final class PharosRules {
    private static final FieldPath ETCD = FieldPath.of("etcd");

    /** Enough for thousands of hosts. The validator holds all its errors at once, and each value can give two. */
    private static final int MOST_VALUES = 30_000;

    private PharosRules() {}

    /** @param hostsElsewhere whether Terraform supplies hosts, so that the file's own list is not the whole */
    public static List<Finding> check(JsonNode file, boolean hostsElsewhere) {
        if (countValues(file) > MOST_VALUES) {
            return List.of(new Finding(
                    Rule.INPUT_LIMIT,
                    FieldPath.ROOT,
                    "the Pharos file holds more than " + MOST_VALUES + " values; shorten it",
                    ""));
        }
        Findings findings = new Findings(file);
        Optional<FieldPath> erb = firstErb(file, FieldPath.ROOT);
        if (erb.isPresent()) {
            return List.of(new Finding(Rule.UNRENDERED_TEMPLATE, erb.get(), Template.ERB.advice(), ""));
        }
        PharosSchema.get().check(findings);
        if (file.isObject()) {
            Ranges ranges = PharosNetwork.check(findings);
            HostRules.check(findings, ranges, hostsElsewhere);
            FieldPath endpoint = FieldPath.of("api", "endpoint");
            if (findings.at(endpoint).isTextual()) {
                EndpointRules.checkHost(findings, endpoint, ranges);
            }
            requireBoth(findings, "certificate", "key");
            requireBoth(findings, "key", "certificate");
            checkExposure(findings);
        }
        return findings.list();
    }

    private static int countValues(JsonNode value) {
        int count = 1;
        for (JsonNode child : value) {
            count += countValues(child);
        }
        return count;
    }

    private static void requireBoth(Findings findings, String one, String other) {
        if (!findings.at(ETCD.child(one)).asText("").isEmpty()
                && findings.at(ETCD.child(other)).asText("").isEmpty()) {
            findings.add(
                    Rule.ETCD_KEY_PAIR, ETCD.child(one), "a client " + one + " is of no use alone; set etcd." + other);
        }
    }

    private static void checkExposure(Findings findings) {
        FieldPath readOnlyPort = FieldPath.of("kubelet", "read_only_port");
        if (findings.at(readOnlyPort).asText().equals("true")) {
            findings.add(
                    Rule.KUBELET_READ_ONLY_PORT,
                    readOnlyPort,
                    "port 10255 serves pod specs to anyone who can reach it; set this to false, or firewall the port");
        }
        for (FieldPath registry : findings.items(FieldPath.of("container_runtime", "insecure_registries"))) {
            findings.add(
                    Rule.INSECURE_REGISTRY,
                    registry,
                    "images from " + Findings.show(findings.at(registry))
                            + " can be swapped on the way; give it a trusted certificate, and remove it here");
        }
    }

    /** ERB that stands only in keys and values is valid YAML, so the parser does not notice it. */
    private static Optional<FieldPath> firstErb(JsonNode value, FieldPath path) {
        if (value.isArray()) {
            return IntStream.range(0, value.size())
                    .mapToObj(i -> firstErb(value.get(i), path.item(i)))
                    .flatMap(Optional::stream)
                    .findFirst();
        }
        return isErb(Json.text(value))
                ? Optional.of(path)
                : value.propertyStream()
                        .map(field -> isErb(field.getKey())
                                ? Optional.of(path.child(field.getKey()))
                                : firstErb(field.getValue(), path.child(field.getKey())))
                        .flatMap(Optional::stream)
                        .findFirst();
    }

    private static boolean isErb(String text) {
        int start = text.indexOf("<%");
        return start >= 0 && text.indexOf("%>", start) >= 0;
    }
}
