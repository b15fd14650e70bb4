package io.zonewarden.webhook.clusterspec;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.PlacementAnnotations;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.clusterspec.clusterapi.ClusterRules;
import io.zonewarden.webhook.clusterspec.clusterapi.DomainRules;
import io.zonewarden.webhook.clusterspec.clusterapi.KubeadmSettings;
import io.zonewarden.webhook.clusterspec.clusterapi.NetworkChange;
import io.zonewarden.webhook.clusterspec.clusterapi.PublishedDomains;
import io.zonewarden.webhook.clusterspec.clusterapi.SelectorRules;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import io.zonewarden.webhook.clusterspec.pharos.PharosConfigMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Decides which findings deny. Old faults never block an update, and no fault blocks a {@code clusterctl move}. */
final class SpecAdmission {
    private static final Set<Rule> ENDPOINT_RULES = Set.of(Rule.ENDPOINT_INVALID, Rule.ENDPOINT_IN_RANGE);

    /** An upgrade must not refuse what the release before it admitted. */
    private static final Set<Rule> WARN_ONLY = Set.of(
            Rule.API_SERVER_PORT,
            Rule.CONTROL_PLANE_REPLICAS,
            Rule.FAILURE_DOMAIN_EMPTY,
            Rule.NAME_INVALID,
            Rule.VERSION_INVALID);

    private final RuleSettings settings;
    private final Function<Key, Optional<Cluster>> clusters;
    private final Function<Key, Mode> modes;
    private final Consumer<Finding> observer;

    /** @param modes the placement mode of a Cluster */
    SpecAdmission(
            RuleSettings settings,
            Function<Key, Optional<Cluster>> clusters,
            Function<Key, Mode> modes,
            Consumer<Finding> observer) {
        this.modes = modes;
        this.settings = settings;
        this.clusters = clusters;
        this.observer = observer;
    }

    Verdict cluster(Review review) {
        PublishedDomains domains =
                PublishedDomains.of(review.oldObject().has("status") ? review.oldObject() : review.object());
        List<Finding> findings = findings(
                review,
                object -> ClusterRules.check(object, domains, KubeadmSettings.assumedFor(object)),
                Cluster.isPaused(review.object()));
        excuseDomains(findings, review.key());
        if (review.operation() == Review.Operation.UPDATE
                && review.subResource().isEmpty()) {
            // Cluster API copies the endpoint in from the provider, and a refusal would stall the Cluster.
            findings.replaceAll(found -> ENDPOINT_RULES.contains(found.rule()) ? found.asWarning() : found);
            findings.addAll(settings.apply(NetworkChange.check(review.oldObject(), review.object())));
        }
        return answer(review, findings);
    }

    Verdict machineDeployment(Review review) {
        Key key = review.key().sibling(Json.text(review.object().path("spec"), "clusterName"));
        Optional<Cluster> cluster = clusters.apply(key);
        PublishedDomains domains = cluster.map(PublishedDomains::of).orElse(PublishedDomains.UNKNOWN);
        List<Finding> findings = findings(
                review,
                object -> Stream.concat(
                                SelectorRules.checkDeploymentName(object).stream(),
                                DomainRules.checkWorkers(object, domains).stream())
                        .toList(),
                cluster.map(Cluster::paused).orElse(false));
        excuseDomains(findings, key);
        Machine template = Machine.of(review.object().at("/spec/template"));
        return answer(review, findings)
                .warn(cluster
                        .filter(found -> !found.domains().isEmpty())
                        .flatMap(found -> PlacementAnnotations.unpublished(template, found))
                        .map(warning -> "spec.template." + warning)
                        .stream()
                        .toList());
    }

    Verdict configMap(Review review) {
        return answer(review, findings(review, object -> PharosConfigMap.check(object, false), false));
    }

    /** @param paused whether the Cluster is paused, as it is throughout a {@code clusterctl move} or a restore */
    private List<Finding> findings(Review review, Function<JsonNode, List<Finding>> rules, boolean paused) {
        List<Finding> findings = new ArrayList<>();
        if (review.object().isObject() && review.subResource().isEmpty()) {
            findings.addAll(settings.apply(rules.apply(review.object())));
            findings.replaceAll(found -> WARN_ONLY.contains(found.rule()) ? found.asWarning() : found);
        }
        if (review.operation() == Review.Operation.CREATE && paused) {
            findings.replaceAll(found -> found.excused("allowed because the Cluster is paused, as in a move"));
        } else if (review.operation() == Review.Operation.UPDATE
                && findings.stream().anyMatch(Finding::isError)) {
            excuseOld(findings, rules.apply(review.oldObject()));
        }
        return findings;
    }

    /** Turns the faults that the old object had too into warnings. They are counted, so a second copy of one is new. */
    private static void excuseOld(List<Finding> findings, List<Finding> before) {
        Map<Finding.Identity, Integer> old = new HashMap<>();
        before.forEach(found -> old.merge(found.identity(), 1, Integer::sum));
        findings.replaceAll(found -> old.merge(found.identity(), -1, Integer::sum) >= 0
                ? found.excused("allowed because it was so before this update")
                : found);
    }

    private void excuseDomains(List<Finding> findings, Key cluster) {
        Mode mode = modes.apply(cluster);
        if (mode == Mode.AUDIT || mode == Mode.OFF) {
            String reason = "allowed because placement is " + (mode == Mode.AUDIT ? "in Audit mode" : "off");
            findings.replaceAll(
                    found -> found.path().toString().contains(".failureDomain") ? found.excused(reason) : found);
        }
    }

    private Verdict answer(Review review, List<Finding> findings) {
        findings.forEach(observer);
        return Verdicts.of(review, findings);
    }
}
