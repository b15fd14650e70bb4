package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** The four webhooks' rules. Whatever can be answered without the namespace's policy is answered first. */
final class PodAdmission {
    /** These cannot change a pod's spec. Any other is checked, in case a later Kubernetes adds one that can. */
    private static final Set<String> HARMLESS_SUBRESOURCES =
            Set.of("attach", "binding", "eviction", "exec", "log", "portforward", "proxy", "status");

    /** No check or default reads these fields of a pod, and they are most of it. */
    static final Set<String> UNREAD_POD_FIELDS = Set.of(
            "affinity",
            "args",
            "command",
            "env",
            "envFrom",
            "labels",
            "resources",
            "status",
            "tolerations",
            "volumeMounts");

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
            if (PodLimits.exceededBy(pod)) {
                return policy.fillsDefaults() ? Verdict.allow().warn(PodLimits.EXCEEDED) : Verdict.allow();
            }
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
            if (PodLimits.exceededBy(pod)) {
                return tooLarge(policy, true);
            }
            PodEvaluation evaluation = new PodEvaluation(security, metrics, review.namespace(), policy, pod);
            Verdict verdict = evaluation.audit(evaluation.enforce(evaluation.violations(policy.enforce())));
            return verdict.allowed() ? evaluation.warn(verdict, evaluation.violations(policy.warn())) : verdict;
        });
    }

    CompletionStage<Verdict> validateWorkload(Review review) {
        Optional<PodTemplate> template = template(review, review.object());
        if (!writes(review) || !review.subResource().isEmpty() || template.isEmpty()) {
            return allow();
        }
        return unlessExempt(review, template.get(), policy -> evaluateWorkload(review, policy, template.get()));
    }

    /** For a pod or workload that was too large to read. An HTTP error would let it in under failurePolicy Ignore. */
    CompletionStage<Verdict> validateOversized(Review review) {
        if (!writes(review) || HARMLESS_SUBRESOURCES.contains(review.subResource())) {
            return allow();
        }
        boolean mayDeny = review.kind().equals("Pod") || security.deniesWorkloads();
        return unlessExempt(review, PodTemplate.ofPod(review.object()), policy -> tooLarge(policy, mayDeny));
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

    private Verdict evaluateWorkload(Review review, NamespacePolicy policy, PodTemplate template) {
        if (PodLimits.exceededBy(template)) {
            return tooLarge(policy, mayDeny(review, template));
        }
        Defaults defaults = defaults(review, policy, template, template.containers());
        PodEvaluation written = new PodEvaluation(security, metrics, review.namespace(), policy, template);
        PodEvaluation filled = written;
        if (!defaults.isEmpty()) {
            JsonNode patched = defaults.patch(review.object()).overlay(review.object());
            filled = new PodEvaluation(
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
     * Only a changed template is denied, so that a stored workload can still be scaled and deleted. A workload that a
     * controller made is never denied, since no person would see the refusal.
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

    /** A pod that cannot be checked fails every level but privileged. */
    private Verdict tooLarge(NamespacePolicy policy, boolean mayDeny) {
        Level enforced = policy.enforce().level();
        if (mayDeny && enforced != Level.PRIVILEGED) {
            metrics.evaluated(enforced, PodSecurityMetrics.Outcome.DENIED, List.of());
            return Verdict.forbid("PodSecurity \"" + policy.enforce() + "\": " + PodLimits.EXCEEDED);
        }
        boolean checked = Stream.of(policy.enforce(), policy.audit(), policy.warn())
                .anyMatch(mode -> mode.level() != Level.PRIVILEGED);
        return checked ? Verdict.allow().warn(PodLimits.EXCEEDED).audit("error", PodLimits.EXCEEDED) : Verdict.allow();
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
