package io.zonewarden.webhook.policies;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code /validate/policies}: tells whoever applies a policy what in it will have no effect. It never denies. */
public record PolicyWarnings(PolicyResolver resolver, Cache<Cluster> clusters, Clock clock) {
    public Verdict review(Review review) {
        JsonNode spec = review.object().path("spec");
        if (review.operation() == Review.Operation.DELETE
                || spec.equals(review.oldObject().path("spec"))) {
            return Verdict.allow();
        }
        boolean fleet = review.kind().equals(FleetPolicy.KIND);
        List<Cluster> affected = fleet
                ? resolver.selectedBy(FleetPolicy.of(review.object()))
                : clusters.get(review.key()).stream().toList();
        List<String> published = Cluster.domainNamesOf(affected);
        List<String> warnings = new ArrayList<>();
        if (affected.isEmpty()) {
            warnings.add(
                    fleet
                            ? "spec: it selects no Cluster yet"
                            : "metadata.name: there is no Cluster " + review.key() + " yet");
        }
        JsonNode domains = spec.path("domains");
        for (int i = 0; i < domains.size(); i++) {
            String field = "spec.domains[" + i + "]";
            String name = Json.text(domains.get(i), "name");
            // A new Cluster publishes its domains some time after it and its policy are applied.
            if (!published.isEmpty() && !published.contains(name)) {
                warnings.add(field + ".name: \"" + name + "\" is not a failure domain of "
                        + (fleet ? "any selected Cluster" : "Cluster " + review.key()) + "; use one of "
                        + Text.list(published));
            }
            idleUntil(domains.get(i)).ifPresent(problem -> warnings.add(field + problem));
        }
        return Verdict.allow().warn(warnings);
    }

    private Optional<String> idleUntil(JsonNode entry) {
        List<Cordon> cordons = Cordon.allIn(entry, "");
        if (cordons.isEmpty() && entry.has("until")) {
            return Optional.of(".until: it ends only a cordon, a drain or a shift; set cordoned, drain or shift");
        }
        for (String kind : List.of("drain", "shift")) {
            if (entry.has(kind + "Until") && !entry.path(kind).booleanValue()) {
                return Optional.of("." + kind + "Until: it ends only a " + kind + "; set " + kind);
            }
        }
        if (entry.path("drill").booleanValue() && !entry.path("shift").booleanValue()) {
            return Optional.of(".drill: it only names the cause of a shift; run zonewarden drill");
        }
        if (cordons.isEmpty() || cordons.stream().anyMatch(cordon -> cordon.holdsAt(clock.instant()))) {
            return Optional.empty();
        }
        String field = entry.has("until") ? "until" : cordons.get(0).kind().field() + "Until";
        return Optional.of("." + field + ": " + Json.text(entry, field) + " has passed, so the domain is open");
    }
}
