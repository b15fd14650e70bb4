package io.zonewarden.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.capi.FailureDomain;
import io.zonewarden.clusterspec.clusterapi.ClusterRules;
import io.zonewarden.clusterspec.clusterapi.DomainRules;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.pharos.PharosConfigMap;
import io.zonewarden.clusterspec.pharos.PharosFiles;
import io.zonewarden.clusterspec.pharos.PharosRules;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.manifest.FieldPath;
import io.zonewarden.podsecurity.NamespacePolicy;
import io.zonewarden.podsecurity.PodSecurity;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Recognises a document, and gives it to its rules. */
final class Inspector {
    private final CheckOptions options;
    private final PodRules pods;
    private final Surroundings<NamespacePolicy> namespaces = new Surroundings<>();
    private final Surroundings<List<FailureDomain>> domains = new Surroundings<>();

    Inspector(CheckOptions options, Environment environment) {
        this.options = options;
        this.pods = new PodRules(options, environment);
    }

    /** Keeps what other documents may need of this one. */
    void learn(JsonNode object) {
        if (isCore(object, "Namespace")) {
            pods.policyOf(object)
                    .ifPresent(policy ->
                            namespaces.learn(Key.clusterScoped(Key.of(object).name()), policy));
        } else if (isClusterApi(object, "Cluster")) {
            List<FailureDomain> published = ClusterRules.publishedBy(object);
            if (!published.isEmpty()) {
                domains.learn(new Key(namespaceOf(object), Key.of(object).name()), published);
            }
        }
    }

    /** Whether a document was judged before the Namespace or Cluster that it depends on was read. */
    boolean judgedTooEarly() {
        return namespaces.overtaken() || domains.overtaken();
    }

    /** Empty for a document that no rule is about. */
    Optional<List<Finding>> inspect(JsonNode document, String fileName) {
        if (PharosFiles.recognises(document, fileName, options.noHosts())) {
            return Optional.of(PharosRules.check(document, options.noHosts()));
        }
        JsonNode object = TypeSpelling.corrected(document);
        return inspectObject(object).map(found -> {
            Findings header = new Findings(document);
            TypeSpelling.report(header, object);
            if (!header.reportPlaceholder(FieldPath.of("metadata", "name"))) {
                header.reportPlaceholder(FieldPath.of("metadata", "namespace"));
            }
            return Stream.concat(header.list().stream(), found.stream()).toList();
        });
    }

    private Optional<List<Finding>> inspectObject(JsonNode object) {
        String namespace = namespaceOf(object);
        if (isClusterApi(object, "Cluster")) {
            return Optional.of(ClusterRules.check(object, ClusterRules.publishedBy(object)));
        }
        if (isClusterApi(object, "MachineDeployment")) {
            Key cluster = new Key(namespace, Json.text(object.path("spec"), "clusterName"));
            return Optional.of(
                    DomainRules.checkDeployment(object, domains.get(cluster).orElse(List.of())));
        }
        if (isCore(object, "ConfigMap") && PharosConfigMap.isLabelled(object)) {
            return Optional.of(PharosConfigMap.check(object, options.noHosts()));
        }
        if (isCore(object, "Namespace")) {
            return pods.policyOf(object).map(PodRules::checkLabels);
        }
        return PodSecurity.template(object)
                .map(pod -> pods.check(object, namespace, namespaces.get(Key.clusterScoped(namespace))));
    }

    private static String namespaceOf(JsonNode object) {
        String namespace = Key.of(object).namespace();
        return namespace.isEmpty() ? "default" : namespace;
    }

    private static boolean isCore(JsonNode object, String kind) {
        return Json.text(object, "kind").equals(kind)
                && Json.text(object, "apiVersion").equals("v1");
    }

    /** Other projects have a Cluster or a MachineDeployment too. */
    private static boolean isClusterApi(JsonNode object, String kind) {
        return Json.text(object, "kind").equals(kind)
                && Json.text(object, "apiVersion").startsWith(ApiVersion.GROUP + "/");
    }
}
