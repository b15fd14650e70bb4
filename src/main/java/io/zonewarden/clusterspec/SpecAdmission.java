package io.zonewarden.clusterspec;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.admission.Review;
import io.zonewarden.admission.Verdict;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.FailureDomain;
import io.zonewarden.clusterspec.clusterapi.ClusterRules;
import io.zonewarden.clusterspec.clusterapi.DomainRules;
import io.zonewarden.clusterspec.clusterapi.NetworkChange;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.clusterspec.findings.RuleSettings;
import io.zonewarden.clusterspec.pharos.PharosConfigMap;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Decides which findings deny. An object that is already stored, or on its way here by a move, is never stuck. */
final class SpecAdmission {
    private static final Set<Rule> ENDPOINT_RULES = Set.of(Rule.ENDPOINT_INVALID, Rule.ENDPOINT_IN_RANGE);

    private final RuleSettings settings;
    private final Function<Key, Optional<Cluster>> clusters;
    private final Consumer<Finding> observer;

    SpecAdmission(RuleSettings settings, Function<Key, Optional<Cluster>> clusters, Consumer<Finding> observer) {
        this.settings = settings;
        this.clusters = clusters;
        this.observer = observer;
    }

    Verdict cluster(Review review) {
        List<FailureDomain> domains =
                ClusterRules.publishedBy(review.oldObject().has("status") ? review.oldObject() : review.object());
        List<Finding> findings =
                findings(review, object -> ClusterRules.check(object, domains), Cluster.isPaused(review.object()));
        if (review.operation() == Review.Operation.UPDATE
                && review.subResource().isEmpty()) {
            // Cluster API copies the endpoint in from the provider, and a refusal would stall the Cluster.
            findings.replaceAll(found -> ENDPOINT_RULES.contains(found.rule()) ? found.asWarning() : found);
            findings.addAll(settings.apply(NetworkChange.check(review.oldObject(), review.object())));
        }
        return answer(review, findings);
    }

    Verdict machineDeployment(Review review) {
        Optional<Cluster> cluster =
                clusters.apply(review.key().sibling(Json.text(review.object().path("spec"), "clusterName")));
        List<FailureDomain> domains = cluster.map(Cluster::domains).orElse(List.of());
        boolean paused = cluster.map(Cluster::paused).orElse(false);
        return answer(review, findings(review, object -> DomainRules.checkDeployment(object, domains), paused));
    }

    Verdict configMap(Review review) {
        return answer(review, findings(review, object -> PharosConfigMap.check(object, false), false));
    }

    /** @param paused whether the Cluster is, as it is throughout a {@code clusterctl move} or a restore */
    private List<Finding> findings(Review review, Function<JsonNode, List<Finding>> rules, boolean paused) {
        List<Finding> findings = new ArrayList<>();
        if (review.object().isObject() && review.subResource().isEmpty()) {
            findings.addAll(settings.apply(rules.apply(review.object())));
        }
        if (review.operation() == Review.Operation.CREATE && paused) {
            findings.replaceAll(found -> found.excused("allowed because the Cluster is paused, as in a move"));
        } else if (review.operation() == Review.Operation.UPDATE
                && findings.stream().anyMatch(Finding::isError)) {
            excuseOld(findings, rules.apply(review.oldObject()));
        }
        return findings;
    }

    /** Counted, so that a second fault just like an old one is still new. */
    private static void excuseOld(List<Finding> findings, List<Finding> before) {
        Map<Finding.Identity, Integer> old = new HashMap<>();
        before.forEach(found -> old.merge(found.identity(), 1, Integer::sum));
        findings.replaceAll(found -> old.merge(found.identity(), -1, Integer::sum) >= 0
                ? found.excused("allowed because it was so before this update")
                : found);
    }

    private Verdict answer(Review review, List<Finding> findings) {
        findings.forEach(observer);
        return Verdicts.of(review, findings);
    }
}
