package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.KubernetesVersionPriority;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the resource behind a {@link Reference} to any provider's kind, and remembers it, found or not. */
public final class ProviderKinds {

    private record Kind(String group, String version, String kind) {}

    private final ExpiringMap<Kind, Resource> found;
    private final ExpiringMap<Kind, Optional<Resource>> lookedUp;

    public ProviderKinds(Clock clock) {
        found = new ExpiringMap<>(Duration.ofMinutes(1), clock);
        lookedUp = new ExpiringMap<>(Duration.ofSeconds(10), clock);
    }

    /** Empty when the kind is not installed. Throws when the API server cannot be asked. */
    public Optional<Resource> resolve(KubeApi api, Reference reference) {
        Kind kind = new Kind(reference.group(), reference.version(), reference.kind());
        return found.get(kind)
                .or(() -> lookedUp.get(kind, () -> {
                    Optional<Resource> resource = lookUp(api, kind);
                    resource.ifPresent(served -> found.put(kind, served));
                    return resource;
                }));
    }

    /** Empty if the object does not exist, or its kind is not served. */
    public Optional<JsonNode> get(KubeApi api, Reference reference) {
        return resolve(api, reference).flatMap(kind -> api.get(kind.at(reference.key())));
    }

    private static Optional<Resource> lookUp(KubeApi api, Kind kind) {
        Optional<Resource> named =
                kind.version().isEmpty() ? Optional.empty() : api.discover(kind.group(), kind.version(), kind.kind());
        return named.or(() -> api.discover(kind.group(), kind.kind()).map(any -> atContractVersion(api, any)));
    }

    private static Resource atContractVersion(KubeApi api, Resource preferred) {
        return api.get(Resource.CRDS.at(Key.clusterScoped(preferred.qualifiedName())))
                .flatMap(crd -> contractVersion(crd.path("metadata").path("labels")))
                .map(version -> new Resource(preferred.group(), version, preferred.plural()))
                .orElse(preferred);
    }

    /** The highest version that the CRD's label lists for the newest contract that it has one for. */
    static Optional<String> contractVersion(JsonNode labels) {
        return Arrays.stream(ApiVersion.values())
                .map(contract -> Json.text(labels, contract.apiVersion()))
                .filter(versions -> !versions.isEmpty())
                .findFirst()
                .map(versions -> KubernetesVersionPriority.highestPriority(List.of(versions.split("_"))));
    }
}
