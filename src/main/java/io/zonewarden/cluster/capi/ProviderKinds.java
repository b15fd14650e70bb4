package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.KubernetesVersionPriority;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the resource behind a {@link Reference} to any provider's kind, and remembers it, found or not. */
public final class ProviderKinds {
    private static final Duration REMEMBER_FOUND = Duration.ofMinutes(1);
    private static final Duration REMEMBER_MISSING = Duration.ofSeconds(10);

    private record Kind(String group, String version, String kind) {}

    private record Memory(Optional<Resource> resource, Instant until) {}

    private final Map<Kind, Memory> memories = new ConcurrentHashMap<>();
    private final Clock clock;

    public ProviderKinds(Clock clock) {
        this.clock = clock;
    }

    /** Empty when the kind is not installed. Throws when the API server cannot be asked. */
    public Optional<Resource> resolve(KubeApi api, Reference reference) {
        Kind kind = new Kind(reference.group(), reference.version(), reference.kind());
        Instant now = clock.instant();
        Memory memory = memories.get(kind);
        if (memory == null || memory.until().isBefore(now)) {
            memories.values().removeIf(old -> old.until().isBefore(now));
            Optional<Resource> found = lookUp(api, kind);
            memory = new Memory(found, now.plus(found.isPresent() ? REMEMBER_FOUND : REMEMBER_MISSING));
            memories.put(kind, memory);
        }
        return memory.resource();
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
