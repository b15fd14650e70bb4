package io.zonewarden.platform.controller;

import io.zonewarden.platform.config.Environment;
import java.time.Duration;

/**
 * How long informers wait.
 *
 * @param watch each watch is asked to end after this long, which shows that it is alive
 * @param readiness how long a kind that cannot be listed keeps a replica unready
 */
public record CacheTimings(Duration watch, Duration readiness) {
    public static CacheTimings in(Environment environment) {
        return new CacheTimings(
                Duration.ofSeconds(
                        environment.integer("ZONEWARDEN_WATCH_SECONDS", 1, 10).orElse(10)),
                environment.duration("ZONEWARDEN_CACHE_SYNC_TIMEOUT", Duration.ofSeconds(30)));
    }
}
