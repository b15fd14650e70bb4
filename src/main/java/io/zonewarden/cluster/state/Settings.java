package io.zonewarden.cluster.state;

import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.text.Text;
import java.time.Duration;

/** The variables that docs/health.md describes. */
public record Settings(
        Duration provisionTimeout,
        Duration notReadyGrace,
        Duration firstBackOff,
        Duration maxBackOff,
        Duration progressDeadline,
        boolean readWorkloadClusters,
        Duration workloadInterval,
        Duration workloadTimeout) {

    public static Settings of(Environment environment) {
        Duration first = environment.duration("ZONEWARDEN_BACKOFF_INITIAL", Duration.ofMinutes(5));
        Duration hour = Duration.ofHours(1);
        Duration max = environment.duration("ZONEWARDEN_BACKOFF_MAX", first.compareTo(hour) > 0 ? first : hour);
        if (max.compareTo(first) < 0) {
            throw new ConfigurationException(
                    "ZONEWARDEN_BACKOFF_MAX",
                    Text.duration(max),
                    "use at least ZONEWARDEN_BACKOFF_INITIAL, which is " + Text.duration(first));
        }
        return new Settings(
                environment.duration("ZONEWARDEN_PROVISION_TIMEOUT", Duration.ofMinutes(10)),
                environment.duration("ZONEWARDEN_NOT_READY_GRACE", Duration.ofSeconds(30)),
                first,
                max,
                environment.duration("ZONEWARDEN_PROGRESS_DEADLINE", Duration.ofMinutes(15)),
                environment.flag("ZONEWARDEN_WORKLOAD_CLUSTERS", false),
                environment.duration("ZONEWARDEN_WORKLOAD_INTERVAL", Duration.ofSeconds(30)),
                environment.duration("ZONEWARDEN_WORKLOAD_TIMEOUT", Duration.ofSeconds(20)));
    }
}
