package io.zonewarden.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.zonewarden.json.Key;
import java.util.function.Supplier;

/** Asks the API server what it would say to a write, admission included, and stores nothing. */
public final class DryRun {
    private final Supplier<KubernetesClient> client;

    public DryRun(Supplier<KubernetesClient> client) {
        this.client = client;
    }

    /** Throws an {@link ApiException} unless the object could be created once its name is free. */
    public void requireCreatable(Resource resource, JsonNode object) {
        String path = "/" + resource.collectionPath(Key.of(object).namespace()) + "?dryRun=All";
        try {
            if (client.get().raw(path, "POST", object.toString()) == null) {
                throw new ApiException(404, "dry run: " + resource.qualifiedName() + " is not served");
            }
        } catch (KubernetesClientException e) {
            // The name is looked up last, after validation and admission.
            if (e.getStatus() == null || !"AlreadyExists".equals(e.getStatus().getReason())) {
                throw new ApiException(
                        Math.max(0, e.getCode()),
                        "dry run: "
                                + (e.getStatus() == null
                                        ? e.getMessage()
                                        : e.getStatus().getMessage()));
            }
        }
    }
}
