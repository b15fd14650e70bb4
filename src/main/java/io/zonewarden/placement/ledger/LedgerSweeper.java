package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Deletes the ledgers that hold no live reservation. */
public final class LedgerSweeper implements Reconciler {
    private final KubeApi api;
    private final String namespace;
    private final LedgerMetrics metrics;
    private final Clock clock;

    public LedgerSweeper(KubeApi api, String namespace, LedgerMetrics metrics, Clock clock) {
        this.api = api;
        this.namespace = namespace;
        this.metrics = metrics;
        this.clock = clock;
    }

    @Override
    public String name() {
        return "ledgers";
    }

    /** One key for all, since watching the ledgers would send every write to every replica. */
    @Override
    public Collection<Key> keys() {
        return List.of(new Key(namespace, "ledgers"));
    }

    @Override
    public Result reconcile(Key key) {
        Instant now = clock.instant();
        List<Runnable> deletions = new ArrayList<>();
        api.forEach(Resource.CONFIG_MAPS, Selection.in(namespace).withLabels(ConfigMapLedgers.LABEL), configMap -> {
            LedgerFormat.Contents contents = LedgerFormat.read(configMap.path("data"));
            JsonNode metadata = configMap.path("metadata");
            boolean corrupt = contents instanceof LedgerFormat.Corrupt;
            if (corrupt
                    || (contents instanceof LedgerFormat.Entries entries
                            && entries.reservations().stream().noneMatch(entry -> entry.isLive(now)))) {
                deletions.add(() -> delete(metadata, corrupt));
            }
        });
        deletions.forEach(Runnable::run);
        return deletions.isEmpty() ? Result.UNCHANGED : Result.UPDATED;
    }

    private void delete(JsonNode metadata, boolean corrupt) {
        try {
            api.delete(
                    Resource.CONFIG_MAPS.at(new Key(namespace, Json.text(metadata, "name"))),
                    Json.text(metadata, "uid"),
                    Json.text(metadata, "resourceVersion"));
            if (corrupt) {
                metrics.corrupt();
            }
        } catch (ApiException e) {
            // A conflict means that it is in use again.
            if (!e.isConflict() && !e.isNotFound()) {
                throw e;
            }
        }
    }
}
