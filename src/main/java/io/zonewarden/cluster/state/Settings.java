package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The service's variables that bear on what it decides. The leader publishes them, so that commands decide alike.
 *
 * @param variables those that were read, and no others
 * @param defaultMode where neither a policy nor a Machine names one
 * @param domainGracePeriod how long a domain may be unpublished before it counts as removed
 */
public record Settings(
        Environment variables,
        Mode defaultMode,
        Duration provisionTimeout,
        Duration notReadyGrace,
        Duration firstBackOff,
        Duration maxBackOff,
        Duration progressDeadline,
        Duration domainGracePeriod) {
    private static final String NAME = "zonewarden-settings";

    private static final Set<String> PUBLISHED = Set.of(
            "ZONEWARDEN_BACKOFF_INITIAL",
            "ZONEWARDEN_BACKOFF_MAX",
            "ZONEWARDEN_DOMAIN_GRACE_PERIOD",
            "ZONEWARDEN_NAME",
            "ZONEWARDEN_NOT_READY_GRACE",
            "ZONEWARDEN_PINS",
            "ZONEWARDEN_PLACEMENT_MODE",
            "ZONEWARDEN_PROGRESS_DEADLINE",
            "ZONEWARDEN_PROVISION_TIMEOUT");

    /** For a reader whose answer does not depend on the settings. */
    public static final Settings DEFAULT = of(new Environment(Map.of()));

    public static Settings of(Environment all) {
        Map<String, String> published = new TreeMap<>(all.variables());
        published.keySet().retainAll(PUBLISHED);
        Environment environment = new Environment(published);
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
                environment,
                Mode.defaultIn(environment),
                environment.duration("ZONEWARDEN_PROVISION_TIMEOUT", Duration.ofMinutes(10)),
                environment.duration("ZONEWARDEN_NOT_READY_GRACE", Duration.ofSeconds(30)),
                first,
                max,
                environment.duration("ZONEWARDEN_PROGRESS_DEADLINE", Duration.ofMinutes(15)),
                environment.duration("ZONEWARDEN_DOMAIN_GRACE_PERIOD", hour));
    }

    public static Key keyIn(String namespace) {
        return new Key(namespace, NAME);
    }

    /** Empty for any other ConfigMap. */
    public static Optional<Settings> publishedIn(JsonNode configMap) {
        return Optional.of(configMap)
                .filter(found -> Key.of(found).name().equals(NAME))
                .map(found -> of(new Environment(Json.stringMap(found.path("data")))));
    }

    public ObjectNode configMap(String namespace) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("metadata")
                .put("namespace", namespace)
                .put("name", NAME)
                .putObject("labels")
                .put("app.kubernetes.io/managed-by", "zonewarden");
        variables
                .variables()
                .forEach((name, value) -> configMap.withObjectProperty("data").put(name, value));
        return configMap;
    }
}
