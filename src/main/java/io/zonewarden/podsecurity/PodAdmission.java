package io.zonewarden.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.admission.Review;
import io.zonewarden.admission.Verdict;
import io.zonewarden.capi.Owner;
import io.zonewarden.podsecurity.standard.Container;
import io.zonewarden.podsecurity.standard.PodTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The four webhooks' rules. Whatever can be answered without the namespace's policy is answered first. */
final class PodAdmission {
    /** These cannot change a pod's spec. Any other is checked, in case a later Kubernetes adds one that can. */
    private static final Set<String> HARMLESS_SUBRESOURCES =
            Set.of("attach", "binding", "eviction", "exec", "log", "portforward", "proxy", "status");

    private final PodSecurity security;
    private final Namespaces namespaces;
    private final PodSecurityMetrics metrics;

    PodAdmission(PodSecurity security, Namespaces namespaces, MeterRegistry registry) {
        this.security = security;
        this.namespaces = namespaces;
        this.metrics = new PodSecurityMetrics(registry);
    }

    CompletionStage<Verdict> mutatePod(Review review) {
        PodTemplate pod = PodTemplate.ofPod(review.object());
        List<Container> containers = newContainers(review, pod);
        if (containers.isEmpty() || !security.exemption(review, pod).isEmpty()) {
            return allow();
        }
        return namespaces.decide(review, policy -> {
            Defaults defaults = defaults(review, policy, pod, containers);
            if (defaults.isEmpty()) {
                return Verdict.allow();
            }
            metrics.defaulted(defaults);
            return Verdict.patch(defaults.patch(review.object()))
                    .warn(defaults.rootWarning(pod))
                    .audit("defaults", defaults.fields());
        });
    }

    CompletionStage<Verdict> validatePod(Review review) {
        PodTemplate pod = PodTemplate.ofPod(review.object());
        if (!writes(review) || HARMLESS_SUBRESOURCES.contains(review.subResource()) || runsTheSameImages(review, pod)) {
            return allow();
        }
        return unlessExempt(review, pod, policy -> {
            Judgement judgement = new Judgement(security, metrics, review.namespace(), policy, pod);
            Verdict verdict = judgement.audit(judgement.enforce(judgement.violations(policy.enforce())));
            return verdict.allowed() ? judgement.warn(verdict, judgement.violations(policy.warn())) : verdict;
        });
    }

    CompletionStage<Verdict> validateWorkload(Review review) {
        Optional<PodTemplate> template = template(review, review.object());
        if (!writes(review) || !review.subResource().isEmpty() || template.isEmpty()) {
            return allow();
        }
        return unlessExempt(review, template.get(), policy -> judgeWorkload(review, policy, template.get()));
    }

    /** A bad label that is already there must not block other changes, such as a finalizer's removal. */
    Verdict validateNamespace(Review review) {
        if (!writes(review) || !review.subResource().isEmpty()) {
            return Verdict.allow();
        }
        List<Verdict.Cause> bad =
                new ArrayList<>(security.policyOf(review.object()).badLabels());
        bad.removeAll(security.policyOf(review.oldObject()).badLabels());
        return bad.isEmpty()
                ? Verdict.allow()
                : Verdict.invalid("Namespace \"" + review.name() + "\" is invalid: " + Messages.describe(bad), bad);
    }

    private Verdict judgeWorkload(Review review, NamespacePolicy policy, PodTemplate template) {
        Defaults defaults = defaults(review, policy, template, template.containers());
        Judgement written = new Judgement(security, metrics, review.namespace(), policy, template);
        Judgement filled = written;
        if (!defaults.isEmpty()) {
            JsonNode patched = defaults.patch(review.object()).applyTo(review.object());
            filled = new Judgement(
                    security,
                    metrics,
                    review.namespace(),
                    policy,
                    template(review, patched).orElseThrow());
        }
        Verdict verdict =
                mayDeny(review, template) ? filled.enforce(filled.violations(policy.enforce())) : Verdict.allow();
        verdict = written.warn(written.audit(verdict), filled.violations(policy.warn()));
        if (defaults.isEmpty() || !verdict.allowed()) {
            return verdict;
        }
        return verdict.warn("zonewarden fills in " + defaults.fields() + " when the pods are created")
                .warn(defaults.rootWarning(template));
    }

    /**
     * A workload that is already stored can still be scaled and deleted. One that a controller made is let through,
     * since no person would see its refusal.
     */
    private boolean mayDeny(Review review, PodTemplate template) {
        if (!security.deniesWorkloads()) {
            return false;
        }
        boolean controlled = Owner.of(review.object().path("metadata")).isPresent();
        return !controlled && !template(review, review.oldObject()).equals(Optional.of(template));
    }

    private Defaults defaults(Review review, NamespacePolicy policy, PodTemplate pod, List<Container> containers) {
        return policy.fillsDefaults()
                ? security.defaults(
                        review.namespace(), pod, containers, policy.enforce().version())
                : Defaults.NONE;
    }

    private CompletionStage<Verdict> unlessExempt(
            Review review, PodTemplate pod, Function<NamespacePolicy, Verdict> rule) {
        String exemption = security.exemption(review, pod);
        if (exemption.isEmpty()) {
            return namespaces.decide(review, rule);
        }
        metrics.exempted();
        return CompletableFuture.completedFuture(Verdict.allow().audit("exempt", exemption));
    }

    /** A container's security context is immutable once it is stored. */
    private static List<Container> newContainers(Review review, PodTemplate pod) {
        if (review.operation() == Review.Operation.CREATE
                && review.subResource().isEmpty()) {
            return pod.containers();
        }
        if (review.operation() != Review.Operation.UPDATE
                || !review.subResource().equals("ephemeralcontainers")) {
            return List.of();
        }
        Map<String, String> stored = images(PodTemplate.ofPod(review.oldObject()));
        return pod.containers().stream()
                .filter(container -> container.isEphemeral() && !stored.containsKey(identity(container)))
                .toList();
    }

    private static boolean runsTheSameImages(Review review, PodTemplate pod) {
        return review.operation() == Review.Operation.UPDATE
                && images(pod).equals(images(PodTemplate.ofPod(review.oldObject())));
    }

    private static Map<String, String> images(PodTemplate pod) {
        Map<String, String> images = new HashMap<>();
        pod.containers().forEach(container -> images.put(identity(container), container.image()));
        return images;
    }

    private static String identity(Container container) {
        return container.list() + "/" + container.name();
    }

    private static Optional<PodTemplate> template(Review review, JsonNode object) {
        return PodTemplate.find(review.group(), review.kind(), object);
    }

    private static boolean writes(Review review) {
        return review.operation() == Review.Operation.CREATE || review.operation() == Review.Operation.UPDATE;
    }

    private static CompletionStage<Verdict> allow() {
        return CompletableFuture.completedFuture(Verdict.allow());
    }
}
