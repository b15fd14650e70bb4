package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The manifests of {@code k8s/} on a control plane. Only {@code clientConfig} is rewritten, and the service runs under
 * their ServiceAccount with their Deployment's variables, so a missing permission fails a test.
 */
public final class Installation {
    public static final String NAMESPACE = "zonewarden-system";

    private final ApiServer plane;
    private final List<JsonNode> registrations = new ArrayList<>();
    private final List<JsonNode> bindings = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private final String token;

    /** Applies everything but the webhook registrations. Components are folders of {@code k8s/components}. */
    public Installation(ApiServer plane, String... components) throws IOException {
        this.plane = plane;
        List<JsonNode> others = new ArrayList<>();
        for (JsonNode object : render(plane.directory(), components)) {
            String kind = Json.text(object, "kind");
            (kind.endsWith("WebhookConfiguration") ? registrations : others).add(object);
            if (kind.endsWith("RoleBinding")) {
                bindings.add(object);
            }
            object.at("/spec/template/spec/containers/0/env")
                    .forEach(variable -> variables.put(Json.text(variable, "name"), Json.text(variable, "value")));
        }
        Subprocess.Result applied = plane.tryApply(
                String.join("\n", others.stream().map(JsonNode::toString).toList()));
        applied.orThrow();
        assertThat(applied.err()).as("warnings, such as those of pod security").isEmpty();
        plane.awaitCrds();
        token = plane.kubectl("create", "token", "zonewarden", "-n", NAMESPACE, "--duration=24h")
                .strip();
        variables.put("KUBECONFIG", kubeconfigVia(plane.url()).toString());
        variables.put("ZONEWARDEN_CERT_DIR", plane.directory().toString());
    }

    /** What {@code k8s/} gives with these components. */
    public static List<JsonNode> render(Path scratch, String... components) throws IOException {
        Path overlay = Files.createTempDirectory(scratch, "overlay").toRealPath();
        Path k8s = overlay.relativize(Path.of("k8s").toRealPath());
        ObjectNode kustomization = Json.object();
        kustomization.putArray("resources").add(k8s.toString());
        for (String component : components) {
            kustomization.withArrayProperty("components").add(k8s + "/components/" + component);
        }
        Files.writeString(overlay.resolve("kustomization.yaml"), kustomization.toString());
        return Yaml.documents(
                Subprocess.run(List.of(Prerequisites.program("kubectl"), "kustomize", overlay.toString()), Map.of(), "")
                        .orThrow());
    }

    /** The ServiceAccount's kubeconfig, for the API server or a proxy before it. */
    public Path kubeconfigVia(String server) {
        return plane.kubeconfig(server, token, NAMESPACE);
    }

    /** Starts a replica without waiting for it. It serves the control plane's certificate unless told otherwise. */
    public Service launch(Map<String, String> moreVariables) {
        return launch(Service.command(), moreVariables);
    }

    public Service launch(List<String> program, Map<String, String> moreVariables) {
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(moreVariables);
        return plane.own(new Service(program, plane.directory(), all));
    }

    /** Starts one replica, and points the webhooks at it. */
    public Service serve(Map<String, String> moreVariables) {
        Service service = launch(moreVariables).awaitReady();
        register(service.url(), plane.certificate().certificate());
        return service;
    }

    /**
     * Applies the webhook registrations, and waits until the API server uses them.
     *
     * @param authority the caBundle in PEM, or "" to leave it to the service
     */
    public void register(String url, String authority) {
        List<JsonNode> rewritten = new ArrayList<>();
        for (JsonNode original : registrations) {
            JsonNode registration = original.deepCopy();
            for (JsonNode webhook : registration.path("webhooks")) {
                String path = Json.text(webhook.at("/clientConfig/service/path"));
                ObjectNode config =
                        ((ObjectNode) webhook).putObject("clientConfig").put("url", url + path);
                if (!authority.isEmpty()) {
                    config.put("caBundle", authority.getBytes(StandardCharsets.UTF_8));
                }
            }
            rewritten.add(registration);
        }
        plane.apply(rewritten);
        awaitRegistrations("Mutating", url);
        awaitRegistrations("Validating", url);
    }

    /** Deletes the webhook registrations and every permission. The CRDs and the service's records stay. */
    public void remove() {
        String objects = Stream.concat(registrations.stream(), bindings.stream())
                .map(JsonNode::toString)
                .collect(Collectors.joining("\n"));
        plane.kubectlWithInput(objects, "delete", "--ignore-not-found", "-f", "-")
                .orThrow();
    }

    /** The API server learns of registrations in order, so once a later one refuses a request, ours are in use. */
    private void awaitRegistrations(String type, String url) {
        String sentinel = "s" + UUID.randomUUID();
        plane.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: %1$sWebhookConfiguration
                metadata: {name: %2$s}
                webhooks:
                  - name: %2$s.sentinel.example
                    admissionReviewVersions: [v1]
                    clientConfig: {url: "%3$s/sentinel"}
                    sideEffects: None
                    matchConditions: [{name: sentinel, expression: "request.name == '%2$s'"}]
                    rules: [{apiGroups: [""], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE]}]
                """.formatted(type, sentinel, url));
        eventually(() -> assertThat(plane.kubectlWithInput("", "create", "sa", sentinel, "--dry-run=server")
                        .err())
                .contains("failed calling webhook"));
    }
}
