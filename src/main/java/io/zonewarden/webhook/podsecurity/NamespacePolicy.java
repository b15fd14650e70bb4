package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a namespace's labels ask for.
 *
 * @param fillsDefaults whether its pods get defaults, which are those of restricted at the enforced version
 * @param badLabels labels that could not be read, and were replaced as Kubernetes replaces them
 */
public record NamespacePolicy(
        Policy enforce, Policy audit, Policy warn, boolean fillsDefaults, List<Verdict.Cause> badLabels) {

    static final NamespacePolicy PRIVILEGED =
            new NamespacePolicy(Policy.PRIVILEGED, Policy.PRIVILEGED, Policy.PRIVILEGED, false, List.of());

    private static final String PREFIX = "pod-security.kubernetes.io/";
    private static final String DEFAULTS_LABEL = "zonewarden.io/pod-defaults";

    /** @param fallback supplies each level and version that has no label */
    static NamespacePolicy of(JsonNode namespace, NamespacePolicy fallback) {
        Labels labels = new Labels(namespace.path("metadata").path("labels"), new ArrayList<>());
        Policy enforce = labels.policy("enforce", fallback.enforce, Level.RESTRICTED);
        Policy audit = labels.policy("audit", fallback.audit, Level.PRIVILEGED);
        Policy warn = labels.policy("warn", fallback.warn, Level.PRIVILEGED);
        // As in Kubernetes, warn defaults to enforce, so a workload gets a warning if its pods will be refused.
        if (!labels.has("warn")
                && !labels.hasBadLevel("enforce")
                && enforce.level().stricterThan(warn.level())) {
            warn = new Policy(enforce.level(), labels.has("warn-version") ? warn.version() : enforce.version());
        }
        boolean restricted = enforce.level() == Level.RESTRICTED;
        boolean fills = labels.read(
                        DEFAULTS_LABEL, NamespacePolicy::parseSwitch, "must be enabled or disabled", restricted)
                .orElse(restricted);
        return new NamespacePolicy(enforce, audit, warn, fills, List.copyOf(labels.bad()));
    }

    private static Optional<Boolean> parseSwitch(String value) {
        return switch (value) {
            case "enabled" -> Optional.of(true);
            case "disabled" -> Optional.of(false);
            default -> Optional.empty();
        };
    }

    private record Labels(JsonNode json, List<Verdict.Cause> bad) {
        boolean has(String name) {
            return json.has(PREFIX + name);
        }

        boolean hasBadLevel(String mode) {
            return has(mode) && Level.parse(Json.text(json, PREFIX + mode)).isEmpty();
        }

        Policy policy(String mode, Policy fallback, Level whenBad) {
            return new Policy(
                    read(PREFIX + mode, Level::parse, "must be one of privileged, baseline, restricted", whenBad)
                            .orElse(fallback.level()),
                    read(
                                    PREFIX + mode + "-version",
                                    StandardVersion::parse,
                                    "must be \"latest\" or \"v1.x\"",
                                    StandardVersion.LATEST)
                            .orElse(fallback.version()));
        }

        /** Empty when the label is absent. */
        <T> Optional<T> read(String label, Function<String, Optional<T>> parser, String remedy, T whenBad) {
            if (!json.has(label)) {
                return Optional.empty();
            }
            String value = json.path(label).asText("");
            Optional<T> parsed = parser.apply(value);
            if (parsed.isEmpty()) {
                bad.add(new Verdict.Cause(
                        "FieldValueInvalid",
                        "metadata.labels[" + label + "]",
                        "Invalid value: \"" + value + "\": " + remedy));
            }
            return Optional.of(parsed.orElse(whenBad));
        }
    }
}
