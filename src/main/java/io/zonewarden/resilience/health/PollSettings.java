package io.zonewarden.resilience.health;

import io.zonewarden.platform.config.Environment;
import java.time.Duration;

/** Whether and how workload clusters are read. */
record PollSettings(boolean enabled, Duration interval) {
    static PollSettings of(Environment environment) {
        return new PollSettings(
                environment.flag("ZONEWARDEN_WORKLOAD_CLUSTERS", false),
                environment.duration("ZONEWARDEN_WORKLOAD_INTERVAL", Duration.ofSeconds(30)));
    }
}
