package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.CacheTimings;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The service's caches, filled by a test in place of informers. */
public final class Caches {
    public final CachedClusters clusters;

    private final Map<String, Cache<?>> byPlural = new HashMap<>();

    public Caches(Clock clock) {
        Manager manager =
                new Manager(
                        () -> {
                            throw new AssertionError("the caches made a request");
                        },
                        Optional.of("ours"),
                        Duration.ofDays(1),
                        CacheTimings.in(new Environment(Map.of())),
                        new SimpleMeterRegistry()) {
                    @Override
                    public <T> Cache<T> inform(List<Resource> versions, Selection selection, Cache<T> cache) {
                        byPlural.put(versions.get(0).plural(), cache);
                        return cache;
                    }
                };
        clusters = new CachedClusters(manager, Values.ASSIGN, clock);
    }

    public void put(JsonNode object) {
        of(Json.text(object, "kind")).put(object);
    }

    Cache<?> of(String kind) {
        return byPlural.get(Capi.resourceOf(Json.object().put("kind", kind)).plural());
    }
}
