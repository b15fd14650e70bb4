package io.zonewarden.webhook.podsecurity;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Small objects for tests, written in YAML's flow style. */
final class Pods {
    static final String ENFORCE = "pod-security.kubernetes.io/enforce";
    static final String HARDENED = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true,"
            + " seccompProfile: {type: RuntimeDefault}";

    private Pods() {}

    /** A pod with one container, app. Both arguments are fields, and may be "". */
    static ObjectNode pod(String namespace, String spec, String securityContext) {
        ObjectNode pod =
                yaml("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s}, spec: {%s}}", namespace, spec);
        ObjectNode container = pod.withArray("/spec/containers")
                .insertObject(0)
                .put("name", "app")
                .put("image", "app:1");
        if (!securityContext.isEmpty()) {
            container.set("securityContext", yaml("{%s}", securityContext));
        }
        return pod;
    }

    static ObjectNode namespace(String name, String labels) {
        return yaml("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}", name, labels);
    }

    /** A valid workload of this kind that makes such pods. */
    static ObjectNode workload(String kind, JsonNode pod) {
        String selector = "selector: {matchLabels: {app: a}}";
        ObjectNode workload = yaml(
                switch (kind) {
                    case "PodTemplate" -> "{apiVersion: v1}";
                    case "ReplicationController" -> "{apiVersion: v1, spec: {selector: {app: a}}}";
                    case "Job" -> "{apiVersion: batch/v1}";
                    case "CronJob" -> "{apiVersion: batch/v1, spec: {schedule: '@daily'}}";
                    default -> "{apiVersion: apps/v1, spec: {" + selector + "}}";
                });
        workload.put("kind", kind).set("metadata", pod.path("metadata").deepCopy());
        ObjectNode template = workload.withObject(
                switch (kind) {
                    case "PodTemplate" -> "/template";
                    case "CronJob" -> "/spec/jobTemplate/spec/template";
                    default -> "/spec/template";
                });
        template.withObject("/metadata/labels").put("app", "a");
        template.set(
                "spec",
                pod.path("spec")
                        .<ObjectNode>deepCopy()
                        .put("restartPolicy", kind.endsWith("Job") ? "Never" : "Always"));
        return workload;
    }

    /** Names are those of the variables, less ZONEWARDEN_POD_SECURITY_. */
    static PodSecurity security(Map<String, String> settings) {
        Map<String, String> variables = new HashMap<>();
        settings.forEach((name, value) -> variables.put("ZONEWARDEN_POD_SECURITY_" + name, value));
        return new PodSecurity(new Environment(variables));
    }

    static List<String> failedChecks(PodSecurity security, JsonNode pod, Policy policy) {
        return security.violations(Key.of(pod).namespace(), PodTemplate.ofPod(pod), policy).stream()
                .map(violation -> violation.check().id())
                .toList();
    }
}
