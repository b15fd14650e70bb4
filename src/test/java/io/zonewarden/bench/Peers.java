package io.zonewarden.bench;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.ReviewClient;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts the webhooks that ours is compared with. All but the floor are given by path, in variables. */
final class Peers {
    static final String KUBERNETES = "Kubernetes' webhook";

    private final Bench bench;
    private final ControlPlane plane;
    private final String certificate;
    private final String key;
    private final ReviewClient client;

    Peers(Bench bench) {
        this(bench, bench.plane.directory(), bench.client);
    }

    /** With the tls.crt and tls.key in this folder, which the client trusts. */
    Peers(Bench bench, Path certificates, ReviewClient client) {
        this.client = client;
        this.bench = bench;
        this.plane = bench.plane;
        this.certificate = certificates.resolve("tls.crt").toString();
        this.key = certificates.resolve("tls.key").toString();
    }

    Contender floor() {
        int port = Subprocess.freePort();
        return peer(
                Bench.FLOOR,
                port,
                "/validate/pods",
                Bench.java(
                        "src/bench/floor/target/quarkus-app/quarkus-run.jar",
                        "-Dquarkus.http.host=127.0.0.1",
                        "-Dquarkus.http.insecure-requests=disabled",
                        "-Dquarkus.http.ssl-port=" + port,
                        "-Dquarkus.tls.key-store.pem.0.cert=" + certificate,
                        "-Dquarkus.tls.key-store.pem.0.key=" + key));
    }

    Optional<Contender> kubernetesWebhook() throws IOException {
        Path configuration = Files.writeString(plane.directory().resolve("pod-security.yaml"), """
                apiVersion: pod-security.admission.config.k8s.io/v1
                kind: PodSecurityConfiguration
                defaults: {enforce: restricted}
                """);
        int port = Subprocess.freePort();
        return Bench.path("POD_SECURITY_WEBHOOK")
                .map(executable -> peer(
                        KUBERNETES,
                        port,
                        "/",
                        List.of(
                                executable,
                                "--bind-address=127.0.0.1",
                                "--secure-port=" + port,
                                "--tls-cert-file=" + certificate,
                                "--tls-private-key-file=" + key,
                                "--config=" + configuration,
                                "--kubeconfig=" + plane.kubeconfig())));
    }

    Optional<Contender> opa() {
        int port = Subprocess.freePort();
        return Bench.path("OPA")
                .map(executable -> peer(
                        "OPA",
                        port,
                        "/",
                        List.of(
                                executable,
                                "run",
                                "--server",
                                "--skip-version-check",
                                "--log-level=error",
                                "--addr=127.0.0.1:" + port,
                                "--tls-cert-file=" + certificate,
                                "--tls-private-key-file=" + key,
                                "src/bench/restricted.rego")));
    }

    Optional<Contender> kyverno() {
        return Bench.path("KYVERNO").map(executable -> {
            installKyverno(Bench.path("KYVERNO_CRDS")
                    .orElseThrow(
                            () -> new IllegalArgumentException("set KYVERNO_CRDS to config/crds of Kyverno's source")));
            int port = Subprocess.freePort();
            return peer(
                    "Kyverno",
                    port,
                    "/validate/fail",
                    List.of(
                            executable,
                            "--kubeconfig=" + plane.kubeconfig(),
                            "--webhookServerHost=127.0.0.1",
                            "--webhookServerPort=" + port,
                            "--caSecretName=tls",
                            "--tlsSecretName=tls",
                            "--disableMetrics",
                            "--controllerRuntimeMetricsAddress=0",
                            "--admissionReports=false",
                            "--omitEvents=PolicyViolation,PolicyApplied,PolicyError,PolicySkipped",
                            "--v=0"),
                    Map.of(
                            "KYVERNO_NAMESPACE",
                            "kyverno",
                            "KYVERNO_SERVICEACCOUNT_NAME",
                            "kyverno",
                            "KYVERNO_DEPLOYMENT",
                            "kyverno",
                            "KYVERNO_POD_NAME",
                            "kyverno",
                            "INIT_CONFIG",
                            "kyverno",
                            "METRICS_CONFIG",
                            "kyverno-metrics"));
        });
    }

    private void installKyverno(String crds) {
        plane.kubectl("create", "--validate=false", "--recursive", "-f", crds);
        plane.awaitCrds();
        plane.kubectl("apply", "-f", "src/bench/kyverno.yaml");
        plane.kubectl("create", "secret", "tls", "tls", "-n", "kyverno", "--cert=" + certificate, "--key=" + key);
        // Kyverno enforces only the policies that its leader has marked ready.
        plane.kubectl("patch", "clusterpolicy", "restricted", "--subresource=status", "--type=merge", "-p", """
                {"status": {"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded",
                  "message": "Ready", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}""");
    }

    private Contender peer(String name, int port, String path, List<String> command) {
        return peer(name, port, path, command, Map.of());
    }

    private Contender peer(String name, int port, String path, List<String> command, Map<String, String> variables) {
        Subprocess process = plane.own(new Subprocess(
                bench.pinned(command), variables, plane.directory().resolve(port + ".log")));
        String url = "https://127.0.0.1:" + port;
        String review = Reviews.create(Yaml.yaml("{apiVersion: v1, kind: Pod, metadata: {namespace: default}}"))
                .json()
                .toString();
        eventually(() -> {
            process.requireAlive();
            assertThatCode(() -> client.post(url + path, review)).doesNotThrowAnyException();
        });
        return new Contender(name, process.pid(), url, path, 0, command.contains(Bench.JAVA));
    }
}
