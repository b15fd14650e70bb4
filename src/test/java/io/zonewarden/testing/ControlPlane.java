package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.json.Json;
import io.zonewarden.kube.KubeApi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A real etcd and kube-apiserver on loopback. Their logs, and the service's, stay under {@code target/it}. */
public final class ControlPlane implements AutoCloseable {
    private final Path directory;
    private final LoopbackCertificate certificate = LoopbackCertificate.generate();
    private final String adminToken = UUID.randomUUID().toString();
    private final int port = Subprocess.freePort();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<String> apiServerCommand;
    private final Path kubeconfig;
    private final KubeApi api;
    private Subprocess apiServer;

    /** @param flags more flags for kube-apiserver */
    public ControlPlane(String... flags) throws IOException {
        List.of("etcd", "kube-apiserver", "kubectl").forEach(Prerequisites::program);
        directory = Files.createTempDirectory(
                Files.createDirectories(Path.of("target/it").toAbsolutePath()), "plane");
        certificate.writeTo(directory);
        Files.writeString(directory.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
        apiServerCommand = new ArrayList<>(List.of(
                Prerequisites.program("kube-apiserver"),
                "--etcd-servers=" + startEtcd(),
                "--secure-port=" + port,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=" + directory.resolve("tls.crt"),
                "--tls-private-key-file=" + directory.resolve("tls.key"),
                "--service-account-key-file=" + directory.resolve("tls.crt"),
                "--service-account-signing-key-file=" + directory.resolve("tls.key"),
                "--service-account-issuer=https://127.0.0.1",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--token-auth-file=" + directory.resolve("tokens.csv"),
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--disable-admission-plugins=ServiceAccount"));
        apiServerCommand.addAll(List.of(flags));
        kubeconfig = kubeconfig(url(), adminToken, "default");
        api = apiAs(adminToken);
        startApiServer();
    }

    public Path directory() {
        return directory;
    }

    public String url() {
        return "https://127.0.0.1:" + port;
    }

    /** The API server's serving certificate, which tests also lend to their own servers. */
    public LoopbackCertificate certificate() {
        return certificate;
    }

    public String adminToken() {
        return adminToken;
    }

    /** An administrator's kubeconfig. */
    public Path kubeconfig() {
        return kubeconfig;
    }

    public Path kubeconfig(String server, String token, String namespace) {
        try {
            return Files.writeString(Files.createTempFile(directory, "kubeconfig", ".yaml"), """
                    apiVersion: v1
                    kind: Config
                    current-context: test
                    clusters: [{name: test, cluster: {server: "%s", certificate-authority-data: %s}}]
                    users: [{name: test, user: {token: %s}}]
                    contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
                    """.formatted(
                            server, certificate.base64(), token, namespace));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The administrator's API: much quicker than kubectl, but it shows no warnings. */
    public KubeApi api() {
        return api;
    }

    public KubeApi apiAs(String token) {
        Config config =
                Config.fromKubeconfig(kubeconfig(url(), token, "default").toFile());
        config.setRequestRetryBackoffLimit(0);
        KubernetesClient client =
                own(new KubernetesClientBuilder().withConfig(config).build());
        return new KubeApi(() -> client);
    }

    public Subprocess.Result kubectlWithInput(String input, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Prerequisites.program("kubectl"), "--cache-dir=" + directory.resolve("kubectl-cache")));
        command.addAll(List.of(arguments));
        return Subprocess.run(command, Map.of("KUBECONFIG", kubeconfig.toString()), input);
    }

    /** Standard output of a kubectl that must succeed. */
    public String kubectl(String... arguments) {
        return kubectlWithInput("", arguments).orThrow();
    }

    /** {@code kubectl apply}. Warnings and refusals are in the result's standard error. */
    public Subprocess.Result tryApply(String manifests) {
        return kubectlWithInput(manifests, "apply", "--validate=false", "-f", "-");
    }

    public void apply(String manifests) {
        tryApply(manifests).orThrow();
    }

    public void apply(List<? extends JsonNode> objects) {
        apply(Json.object()
                .put("apiVersion", "v1")
                .put("kind", "List")
                .set("items", Json.array().addAll(objects))
                .toString());
    }

    /** Installs the real CRDs where they are at hand, and otherwise small ones. */
    public void installClusterApi(ApiVersion version) {
        Prerequisites.findOutsideData("capi/" + version.version())
                .ifPresentOrElse(
                        crds -> kubectl("create", "--validate=false", "-f", crds.toString()),
                        () -> apply(SmallCrds.clusterApi(version)));
        awaitCrds();
    }

    public void awaitCrds() {
        eventually(() -> kubectl("wait", "--for=condition=Established", "crd", "--all"));
    }

    /** Starts kube-controller-manager with just these controllers. */
    public void startControllerManager(String... controllers) {
        start(
                "kube-controller-manager",
                "--kubeconfig=" + kubeconfig,
                "--controllers=" + String.join(",", controllers),
                "--leader-elect=false",
                "--secure-port=0");
    }

    /** Starts a program that ends with this control plane. */
    public Subprocess start(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(Prerequisites.program(program)));
        command.addAll(List.of(arguments));
        return own(new Subprocess(command, Map.of(), directory.resolve(program + ".log")));
    }

    /** Closes the resource along with this control plane. */
    public synchronized <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    /** The API server's reason for each call to a webhook that failed open. */
    public List<String> failedWebhookCalls() {
        return apiServer
                .log()
                .lines()
                .filter(line -> line.contains("Failed calling webhook, failing open"))
                .toList();
    }

    public void stopApiServer() {
        apiServer.close();
    }

    public void startApiServer() {
        apiServer = own(new Subprocess(apiServerCommand, Map.of(), directory.resolve("kube-apiserver.log")));
        eventually(() -> {
            apiServer.requireAlive();
            kubectl("get", "--raw", "/readyz");
        });
    }

    @Override
    public void close() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
        Subprocess.run(List.of("rm", "-r", directory.resolve("etcd").toString()), Map.of(), "");
    }

    private String startEtcd() {
        String clients = "http://127.0.0.1:" + Subprocess.freePort();
        String peers = "http://127.0.0.1:" + Subprocess.freePort();
        start(
                "etcd",
                "--data-dir=" + directory.resolve("etcd"),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers,
                "--unsafe-no-fsync",
                "--log-level=warn");
        return clients;
    }
}
