package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The ledgers that all replicas share: one ConfigMap a Cluster, in the service's namespace. */
public final class ConfigMapLedgers implements LedgerStore {
    static final String LABEL = "zonewarden.io/ledger";

    private final KubeApi api;
    private final String namespace;

    public ConfigMapLedgers(KubeApi api, String namespace) {
        this.api = api;
        this.namespace = namespace;
    }

    /** Namespace and name together can be too long for a name, so they are hashed. */
    public static String nameFor(Key cluster) {
        return "zonewarden-ledger-" + Text.digest(cluster.toString(), 20);
    }

    @Override
    public Ledger read(Key cluster, Duration timeout) {
        return api.within(timeout)
                .get(Resource.CONFIG_MAPS.at(new Key(namespace, nameFor(cluster))))
                .map(ConfigMapLedgers::open)
                .orElse(Ledger.ABSENT);
    }

    @Override
    public CompletableFuture<Optional<String>> write(
            Key cluster, String revision, List<Reservation> reservations, Duration timeout) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        ObjectNode metadata =
                configMap.putObject("metadata").put("namespace", namespace).put("name", nameFor(cluster));
        metadata.putObject("labels").put(LABEL, "true");
        configMap.set("data", LedgerFormat.write(reservations).put("cluster", cluster.toString()));
        if (!revision.isEmpty()) {
            metadata.put("resourceVersion", revision);
        }
        return api.within(timeout).store(Resource.CONFIG_MAPS, configMap).handle((written, fault) -> {
            if (fault == null) {
                return Optional.of(written);
            }
            ApiException refusal = ApiException.of(fault);
            boolean sweptMeanwhile = refusal.isNotFound() && !revision.isEmpty();
            if (refusal.isConflict() || sweptMeanwhile) {
                return Optional.empty();
            }
            throw refusal;
        });
    }

    private static Ledger open(JsonNode configMap) {
        String revision = Json.text(configMap.path("metadata"), "resourceVersion");
        LedgerFormat.Contents contents = LedgerFormat.read(configMap.path("data"));
        if (contents instanceof LedgerFormat.TooNew tooNew) {
            throw new ApiException(
                    422,
                    "ConfigMap " + Key.of(configMap) + " has format version " + tooNew.version()
                            + ", from a later release; finish the upgrade, or delete it after a rollback");
        }
        return contents instanceof LedgerFormat.Entries entries
                ? new Ledger(entries.reservations(), revision, false)
                : new Ledger(List.of(), revision, true);
    }
}
