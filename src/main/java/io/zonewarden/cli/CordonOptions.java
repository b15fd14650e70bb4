package io.zonewarden.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Kinds;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.text.Text;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments and the work of {@code cordon} and {@code uncordon}: one flag in a Cluster's PlacementPolicy. */
final class CordonOptions {
    private static final int ATTEMPTS = 10;

    @Mixin
    private ClusterOptions options = new ClusterOptions();

    @Parameters(index = "0", paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String clusterName = "";

    @Parameters(index = "1", paramLabel = "DOMAIN", description = "One of its failure domains.")
    private String domain = "";

    void apply(boolean cordoned, CommandLine command) {
        KubeApi api = options.api();
        Key key = new Key(options.namespace(), clusterName);
        Cluster cluster = api.firstServed(Kinds.CLUSTERS)
                .flatMap(clusters -> api.get(clusters.at(key)))
                .map(Cluster::of)
                .orElseThrow(() -> new CommandFailure("no Cluster " + key + "; check its name, -n and --context"));
        if (api.firstServed(List.of(PlacementPolicy.RESOURCE)).isEmpty()) {
            throw new CommandFailure("the PlacementPolicy CRD is not installed; run kubectl apply -f k8s/crds");
        }
        boolean changed = write(api, cluster, cordoned);
        String state = cordoned ? "cordoned" : "uncordoned";
        ObjectNode result = Json.object()
                .put("namespace", key.namespace())
                .put("cluster", key.name())
                .put("domain", domain)
                .put("cordoned", cordoned)
                .put("changed", changed);
        command.getOut()
                .println(
                        options.json()
                                ? result.toPrettyString()
                                : Text.printable(
                                        domain + " of Cluster " + key + (changed ? " " : " already ") + state));
        PlacementPolicy policy = read(api, key).map(PlacementPolicy::of).orElse(PlacementPolicy.NONE);
        if (cordoned
                && cluster.domainNames().stream()
                        .allMatch(name -> policy.domain(name).cordoned())) {
            command.getErr().println("zonewarden: every domain is cordoned now, so new Machines are denied");
        }
    }

    /** Returns whether anything changed. */
    private boolean write(KubeApi api, Cluster cluster, boolean cordoned) {
        for (int attempt = 1; ; attempt++) {
            Optional<JsonNode> stored = read(api, cluster.key());
            boolean isCordoned = stored.map(PlacementPolicy::of)
                    .filter(policy -> policy.domain(domain).cordoned())
                    .isPresent();
            // The cordon of a domain that has since been removed can still be lifted.
            if (!cluster.domainNames().contains(domain) && !isCordoned) {
                throw new CommandFailure("Cluster " + cluster.key() + " does not publish \"" + domain
                        + "\"; use one of " + cluster.domainNames());
            }
            if (isCordoned == cordoned) {
                return false;
            }
            ObjectNode policy = stored.map(ObjectNode.class::cast).orElseGet(() -> newPolicy(cluster.key()));
            setFlag(policy.withArray("/spec/domains"), cordoned);
            try {
                if (stored.isPresent()) {
                    api.update(PlacementPolicy.RESOURCE.at(cluster.key()), policy);
                } else {
                    api.create(PlacementPolicy.RESOURCE, policy);
                }
                return true;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private void setFlag(ArrayNode domains, boolean cordoned) {
        int index = 0;
        while (index < domains.size() && !Json.text(domains.get(index), "name").equals(domain)) {
            index++;
        }
        ObjectNode entry = index < domains.size()
                ? (ObjectNode) domains.get(index)
                : domains.addObject().put("name", domain);
        if (cordoned) {
            entry.put("cordoned", true);
        } else if (entry.without("cordoned").size() == 1) {
            domains.remove(index);
        }
    }

    private static Optional<JsonNode> read(KubeApi api, Key cluster) {
        return api.get(PlacementPolicy.RESOURCE.at(cluster));
    }

    private static ObjectNode newPolicy(Key cluster) {
        ObjectNode policy = Json.object()
                .put("apiVersion", PlacementPolicy.RESOURCE.apiVersion())
                .put("kind", "PlacementPolicy");
        policy.putObject("metadata").put("namespace", cluster.namespace()).put("name", cluster.name());
        return policy;
    }
}
