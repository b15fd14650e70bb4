package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The manifests of {@code k8s/} on a control plane. Only {@code clientConfig} is rewritten, and the service runs under
 * their ServiceAccount with their Deployment's variables, so a missing permission fails a test.
 */
public final class Installation {
    public static final String NAMESPACE = "zonewarden-system";

    private static final Map<List<String>, List<JsonNode>> RENDERED = new ConcurrentHashMap<>();

    private final ApiServer plane;
    private final List<JsonNode> registrations = new ArrayList<>();
    private final List<JsonNode> bindings = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private final String token;
    private boolean patient = true;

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
        plane.store(others);
        for (JsonNode object : others) {
            if (Json.text(object, "kind").equals("Deployment")) {
                ObjectNode twin = object.deepCopy();
                twin.withObject("/metadata").put("name", "twin");
                plane.api()
                        .dryRun(
                                Resource.DEPLOYMENTS,
                                twin,
                                warning -> fail("a warning, as of pod security: " + warning));
            }
        }
        plane.awaitCrds();
        token = plane.kubectl("create", "token", "zonewarden", "-n", NAMESPACE, "--duration=24h")
                .strip();
        variables.put("KUBECONFIG", kubeconfigVia(plane.url()).toString());
        variables.put("ZONEWARDEN_CERT_DIR", plane.directory().toString());
    }

    /** What {@code k8s/} gives with these components. */
    public static List<JsonNode> render(Path scratch, String... components) throws IOException {
        if (!RENDERED.containsKey(List.of(components))) {
            RENDERED.put(List.of(components), kustomize(scratch, components));
        }
        return RENDERED.get(List.of(components)).stream()
                .<JsonNode>map(JsonNode::deepCopy)
                .toList();
    }

    /** For measurements. Tests give the webhooks all the time there is, so that a busy machine fails none open. */
    public Installation withShippedTimeouts() {
        patient = false;
        return this;
    }

    private static List<JsonNode> kustomize(Path scratch, String... components) throws IOException {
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
                // A scale-down waits for a tenth of its timeout.
                if (patient && !path.equals("/validate/machinesets")) {
                    ((ObjectNode) webhook).put("timeoutSeconds", 30);
                }
                if (!authority.isEmpty()) {
                    config.put("caBundle", authority.getBytes(StandardCharsets.UTF_8));
                }
            }
            rewritten.add(registration);
        }
        plane.store(rewritten);
        awaitRegistrations("Mutating", url);
        awaitRegistrations("Validating", url);
    }

    /** Kills a replica, and cuts its Lease short so that the next leader need not wait. */
    public void kill(Service replica) {
        replica.close();
        plane.api()
                .mergePatch(
                        LeaderLease.LEASES.at(new Key(NAMESPACE, LeaderLease.NAME)),
                        Yaml.yaml("spec: {leaseDurationSeconds: 1}"));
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
        plane.store(Yaml.documents("""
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
                """.formatted(type, sentinel, url)));
        JsonNode account =
                Yaml.yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: %s}}", sentinel);
        eventually(() -> assertThatThrownBy(() -> plane.api().requireCreatable(Capi.resourceOf(account), account))
                .hasMessageContaining("failed calling webhook"));
    }
}
