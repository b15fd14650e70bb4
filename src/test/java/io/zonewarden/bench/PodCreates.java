package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Installation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pods created through the API server, with one namespace for each kind of admission. */
record PodCreates(Bench bench) {
    private static final int SECONDS = 2;

    void run() throws IOException {
        Map<String, String> namespaces = new LinkedHashMap<>();
        namespaces.put("No admission", "none");
        namespaces.put("Built-in plugin", "plugin");
        namespaces.put("ValidatingAdmissionPolicy", "policy");
        List<Contender> webhooks = new ArrayList<>(bench.ours());
        Peers peers = new Peers(bench);
        webhooks.add(peers.floor());
        peers.kubernetesWebhook().ifPresent(webhooks::add);
        for (Contender webhook : webhooks) {
            String namespace = "webhook-" + namespaces.size();
            namespaces.put(webhook.name(), namespace);
            String url = webhook.url() + webhook.validationPath();
            bench.register("Validating", namespace, "pods", url, "[]");
            new Wrk(url, BenchPods.ALLOWED.review(bench.plane), "", false).saturate(webhook.jvm() ? 10 : 1);
        }
        String defaulting = webhooks.get(0).url() + "/mutate/pods";
        namespaces.put("Defaulting alone, JVM, always called", "always");
        bench.register("Mutating", "always", "pods", defaulting, "[]");
        namespaces.put("Defaulting alone, JVM, behind our matchConditions", "matched");
        bench.register("Mutating", "matched", "pods", defaulting, shippedMatchConditions());
        namespaces.values().forEach(namespace -> bench.plane.kubectl("create", "namespace", namespace));
        bench.plane.kubectl("label", "namespace", "plugin", "pod-security.kubernetes.io/enforce=restricted");
        bench.plane.kubectl("apply", "-f", "src/bench/admission-policy.yaml");
        requireVerdicts(namespaces);
        measure(namespaces);
    }

    private String shippedMatchConditions() throws IOException {
        return Installation.render(bench.plane.directory()).stream()
                .flatMap(object -> object.path("webhooks").valueStream())
                .filter(webhook -> Json.text(webhook, "name").equals("defaults.pods.zonewarden.io"))
                .findFirst()
                .orElseThrow()
                .path("matchConditions")
                .toString();
    }

    private void requireVerdicts(Map<String, String> namespaces) throws IOException {
        String denied = BenchPods.DENIED.manifest().toString();
        namespaces.forEach((name, namespace) -> {
            boolean guards = !name.matches("No admission|Floor|Defaulting.*");
            eventually(() -> assertThat(bench.plane
                            .kubectlWithInput(denied, "create", "--dry-run=server", "-n", namespace, "-f-")
                            .exitCode())
                    .as(name)
                    .isEqualTo(guards ? 1 : 0));
        });
    }

    private void measure(Map<String, String> namespaces) throws IOException {
        Samples samples = new Samples();
        for (int round = -1; round < Bench.ROUNDS; round++) {
            for (Map.Entry<String, String> namespace : namespaces.entrySet()) {
                // Dry runs take every step but the last, and keep a growing store from favouring whoever goes first.
                String url = bench.plane.url() + "/api/v1/namespaces/" + namespace.getValue() + "/pods?dryRun=All";
                Wrk.Result result =
                        new Wrk(url, BenchPods.ALLOWED.manifest(), bench.plane.adminToken(), false).saturate(SECONDS);
                if (round >= 0) {
                    samples.add(result.perSecond(), namespace.getKey());
                }
            }
        }
        Samples.header("Admission", "Creates/s", "Against none");
        namespaces
                .keySet()
                .forEach(name -> Samples.row(
                        name,
                        samples.spread(0, name),
                        number(2, samples.median(name) / samples.median("No admission"))));
    }
}
