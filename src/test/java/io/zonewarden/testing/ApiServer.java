package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** An administrator's access to a kube-apiserver on loopback, whoever started it. */
public class ApiServer implements AutoCloseable {
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final Path directory;
    private final String url;
    private final LoopbackCertificate certificate;
    private final String adminToken;
    private final Path kubeconfig;
    private final KubernetesClient admin;
    private final KubeApi api;

    /** @param directory holds the certificate as tls.crt and tls.key, and takes logs and kubeconfigs */
    public ApiServer(Path directory, String url, LoopbackCertificate certificate, String adminToken) {
        this.directory = directory;
        this.url = url;
        this.certificate = certificate;
        this.adminToken = adminToken;
        kubeconfig = kubeconfig(url, adminToken, "default");
        admin = clientAs(adminToken);
        api = new KubeApi(() -> admin);
    }

    /** A new folder under {@code target/it}. */
    public static Path newDirectory(String prefix) throws IOException {
        return Files.createTempDirectory(
                Files.createDirectories(Path.of("target/it").toAbsolutePath()), prefix);
    }

    public Path directory() {
        return directory;
    }

    public String url() {
        return url;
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
            return Files.writeString(
                    Files.createTempFile(directory, "kubeconfig", ".yaml"),
                    ControlPlaneLauncher.kubeconfig("test", server, certificate, token, namespace));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The administrator's API: much quicker than kubectl, but it shows no warnings. */
    public KubeApi api() {
        return api;
    }

    public KubeApi apiAs(String token) {
        KubernetesClient client = clientAs(token);
        return new KubeApi(() -> client);
    }

    public KubernetesClient clientAs(String token) {
        Config config = Config.fromKubeconfig(kubeconfig(url, token, "default").toFile());
        config.setRequestRetryBackoffLimit(0);
        return own(new KubernetesClientBuilder().withConfig(config).build());
    }

    public Subprocess.Result kubectlWithInput(String input, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Prerequisites.program("kubectl"), "--cache-dir=" + directory.resolve("kubectl-cache")));
        command.addAll(List.of(arguments));
        return run(command, input);
    }

    /** Runs a program that reaches this server as the administrator. */
    public Subprocess.Result run(List<String> command, String input) {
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

    /** Without kubectl, since starting that for every poll would take a core from the server that is awaited. */
    void requireReady() {
        assertThatCode(() -> assertThat(admin.raw("/readyz")).isEqualTo("ok")).doesNotThrowAnyException();
    }

    /** A server-side apply of objects that name their namespace. For set-up, since it starts no kubectl. */
    public void store(List<? extends JsonNode> objects) {
        objects.forEach(object -> api.apply(Capi.resourceOf(object).at(Key.of(object)), "tests", object));
    }

    /** Waits until discovery shows every version of every CRD that is served. */
    public void awaitCrds() {
        List<Resource> served = new ArrayList<>();
        api.forEach(
                Resource.CRDS,
                Selection.ALL,
                crd -> crd.at("/spec/versions")
                        .valueStream()
                        .filter(version -> version.path("served").booleanValue())
                        .forEach(version -> served.add(new Resource(
                                Json.text(crd.at("/spec/group")),
                                Json.text(version, "name"),
                                Json.text(crd.at("/spec/names/plural"))))));
        served.forEach(resource -> eventually(() -> assertThat(api.firstServed(List.of(resource)))
                .as("%s", resource)
                .isPresent()));
    }

    /** Closes the resource along with this. */
    public synchronized <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }
}
