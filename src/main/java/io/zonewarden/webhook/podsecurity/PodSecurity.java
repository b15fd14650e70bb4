package io.zonewarden.webhook.podsecurity;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.Standard;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Pod security under one configuration. It needs no cluster, so the webhooks and the commands share it. */
public final class PodSecurity {
    private static final Set<String> SYSTEM_NAMESPACES = Set.of("kube-system", "kube-public", "kube-node-lease");

    private final PodSecuritySettings settings;
    private final Supplier<StandardVersion> clusterVersion;

    /** Reads the default policy and the exemptions from {@code ZONEWARDEN_POD_SECURITY_*}. */
    public PodSecurity(Environment environment) {
        this(environment, () -> StandardVersion.LATEST);
    }

    /** @param clusterVersion caps every policy's version, latest too, as in the API server's own plugin */
    PodSecurity(Environment environment, Supplier<StandardVersion> clusterVersion) {
        this.settings = PodSecuritySettings.from(environment);
        this.clusterVersion = clusterVersion;
    }

    /** A level as a person gives it: in any case, or by the name of Pharos's PodSecurityPolicy. */
    public static Optional<Level> level(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "00-pharos-privileged" -> Optional.of(Level.PRIVILEGED);
            case "99-pharos-restricted" -> Optional.of(Level.RESTRICTED);
            default -> Level.parse(name);
        };
    }

    /** A version as a person gives it: latest, v1.34 or 1.34. */
    public static Optional<StandardVersion> version(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        return StandardVersion.parse(name.startsWith("1.") ? "v" + name : name);
    }

    /** The pod of a Pod or workload, by the object's own apiVersion and kind. */
    public static Optional<PodTemplate> template(JsonNode object) {
        String group = Resource.groupOf(Json.text(object, "apiVersion"));
        return PodTemplate.find(group, Json.text(object, "kind"), object);
    }

    /** What a Namespace's labels ask for, with the default policy where they are silent. */
    public NamespacePolicy policyOf(JsonNode namespace) {
        return NamespacePolicy.of(namespace, settings.unlabelled());
    }

    /** What the policy refuses in a pod of this namespace, after exemptions. */
    public List<Violation> violations(String namespace, PodTemplate pod, Policy policy) {
        return policy.level() == Level.PRIVILEGED || exempts(namespace) || exempts(pod)
                ? List.of()
                : Standard.violations(
                        pod,
                        new Policy(policy.level(), policy.version().atMost(clusterVersion.get())),
                        CheckExemption.in(namespace, settings.exemptChecks()));
    }

    /**
     * A Pod or workload with the defaults that restricted calls for at this version, in a copy. Whether a namespace gets
     * defaults at all is {@link NamespacePolicy#fillsDefaults}.
     */
    public JsonNode withDefaults(String namespace, JsonNode object, StandardVersion version) {
        return template(object)
                .map(pod -> defaults(namespace, pod, pod.containers(), version)
                        .patch(object)
                        .applyTo(object))
                .orElse(object);
    }

    Defaults defaults(String namespace, PodTemplate pod, List<Container> containers, StandardVersion version) {
        // A mirror pod only reports what a kubelet already runs from a file.
        boolean mirror = pod.annotations().has("kubernetes.io/config.mirror");
        return mirror || exempts(namespace) || exempts(pod)
                ? Defaults.NONE
                : Defaults.of(
                        pod,
                        containers,
                        version.atMost(clusterVersion.get()),
                        CheckExemption.in(namespace, settings.exemptChecks()));
    }

    /** Why no check applies to this request, in the words of Kubernetes' audit annotation; "" if they do. */
    String exemption(Review review, PodTemplate pod) {
        if (exempts(review.namespace())) {
            return "namespace";
        }
        if (settings.exemptUsers().contains(review.username())) {
            return "user";
        }
        return exempts(pod) ? "runtimeClass" : "";
    }

    boolean deniesWorkloads() {
        return settings.deniesWorkloads();
    }

    private boolean exempts(String namespace) {
        return SYSTEM_NAMESPACES.contains(namespace)
                || settings.exemptNamespaces().contains(namespace);
    }

    private boolean exempts(PodTemplate pod) {
        return settings.exemptRuntimeClasses().contains(Json.text(pod.spec(), "runtimeClassName"));
    }
}
