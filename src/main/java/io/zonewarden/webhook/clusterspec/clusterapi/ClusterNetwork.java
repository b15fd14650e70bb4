package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Addresses;
import io.zonewarden.webhook.clusterspec.network.Block;
import io.zonewarden.webhook.clusterspec.network.EndpointRules;
import io.zonewarden.webhook.clusterspec.network.KubeadmRanges;
import io.zonewarden.webhook.clusterspec.network.RangeRules;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.List;
import java.util.Optional;

/** {@code spec.clusterNetwork}. Cluster API itself checks only that its ranges parse. */
final class ClusterNetwork {
    private static final FieldPath NETWORK = FieldPath.of("spec", "clusterNetwork");

    /** The CRD's own limit. It also bounds the comparison of every block with every other. */
    private static final int MOST_BLOCKS = 100;

    private ClusterNetwork() {}

    static Ranges check(Findings findings, Optional<KubeadmSettings> kubeadm) {
        KnownKeys.check(findings, NETWORK, List.of("pods", "services", "serviceDomain", "apiServerPort"));
        Ranges ranges = new Ranges(blocks(findings, "pods"), blocks(findings, "services"));
        RangeRules.check(
                findings,
                ranges,
                kubeadm.filter(KubeadmSettings::replacesDefaults).isEmpty());
        kubeadm.ifPresent(settings -> checkForKubeadm(findings, ranges, settings));
        checkServiceDomain(findings);
        EndpointRules.checkPort(findings, Rule.API_SERVER_PORT, NETWORK.child("apiServerPort"), 1);
        return ranges;
    }

    private static void checkForKubeadm(Findings findings, Ranges ranges, KubeadmSettings settings) {
        Findings own = new Findings(findings.at(FieldPath.ROOT));
        KubeadmRanges.checkCount(own, ranges.pods());
        ranges.pods()
                .forEach(pods -> KubeadmRanges.checkSize(own, pods, settings.arguments(), settings.replacesDefaults()));
        JsonNode services = findings.at(NETWORK.child("services"));
        JsonNode blocks = services.path("cidrBlocks");
        if (!services.isTextual()
                && !blocks.isTextual()
                && blocks.isEmpty()
                && (services.isEmpty() || services.has("cidrBlocks"))) {
            KubeadmRanges.checkDefaultServices(
                    own, ranges.pods(), blocksPath("services").item(0));
        }
        findings.addAll(own.list().stream()
                .map(found -> settings.confirmed()
                        ? found
                        : found.excused("only a warning, as the control plane's own settings are not known"))
                .toList());
    }

    /** @param use "pods" or "services" */
    static FieldPath blocksPath(String use) {
        return NETWORK.child(use, "cidrBlocks");
    }

    static List<Block> blocks(Findings findings, String use) {
        KnownKeys.check(findings, NETWORK.child(use), List.of("cidrBlocks"));
        FieldPath path = blocksPath(use);
        JsonNode list = findings.at(path);
        if (Json.isSet(list) && !list.isArray()) {
            findings.wrongValue(path, "a list of CIDRs");
        } else if (list.size() > MOST_BLOCKS) {
            findings.add(Rule.INVALID_VALUE, path, "too many ranges; keep at most " + MOST_BLOCKS);
        }
        return findings.items(path).stream()
                .limit(MOST_BLOCKS)
                .flatMap(item -> Block.read(findings, item).stream())
                .toList();
    }

    private static void checkServiceDomain(Findings findings) {
        FieldPath path = NETWORK.child("serviceDomain");
        JsonNode domain = findings.at(path);
        if (Json.isSet(domain) && !"".equals(domain.textValue()) && !Addresses.isDnsSubdomain(Json.text(domain))) {
            findings.add(
                    Rule.SERVICE_DOMAIN_INVALID,
                    path,
                    Findings.show(domain) + " is not a DNS name; use lower-case letters, digits and hyphens, with"
                            + " dots only between them, such as cluster.local");
        }
    }
}
