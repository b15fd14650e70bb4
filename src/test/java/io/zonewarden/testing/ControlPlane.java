package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;

/** A real etcd and kube-apiserver on loopback. Their logs, and the service's, stay under {@code target/it}. */
public final class ControlPlane extends ApiServer {
    private static final Deque<ControlPlaneProcesses> IDLE = new ConcurrentLinkedDeque<>();
    private static final Map<ApiVersion, List<? extends JsonNode>> CLUSTER_API = new ConcurrentHashMap<>();

    private final ControlPlaneProcesses processes;
    private final boolean shared;
    private final int logStart;

    /** @param flags more flags for kube-apiserver */
    public ControlPlane(String... flags) throws IOException {
        this(Map.of(), flags);
    }

    /** @param variables for the environment of etcd and kube-apiserver */
    public ControlPlane(Map<String, String> variables, String... flags) throws IOException {
        this(new ControlPlaneProcesses(variables, List.of(flags)), false);
    }

    private ControlPlane(ControlPlaneProcesses processes, boolean shared) throws IOException {
        super(
                processes.launcher().certificate().writeTo(newDirectory("plane")),
                processes.launcher().url(),
                processes.launcher().certificate(),
                processes.launcher().adminToken());
        this.processes = processes;
        this.shared = shared;
        this.logStart = processes.apiServer().log().length();
        awaitApiServer();
        if (shared) {
            processes.keys().rememberOnce();
        }
    }

    /** An empty one for the caller alone, until it is closed. Its processes then serve another test, so never stop them. */
    public static ControlPlane shared() throws IOException {
        ControlPlaneProcesses idle = IDLE.poll();
        return new ControlPlane(idle != null ? idle : new ControlPlaneProcesses(Map.of(), List.of()), true);
    }

    /** Installs the real CRDs where they are at hand, and otherwise small ones. */
    public void installClusterApi(ApiVersion version) {
        store(CLUSTER_API.computeIfAbsent(version, ControlPlane::readCrds));
        awaitCrds();
    }

    /** The folder of Cluster API's own CRDs, if it is at hand. */
    public static Optional<Path> realCrds(ApiVersion version) {
        return Prerequisites.findOutsideData("capi/" + version.version());
    }

    /** Starts kube-controller-manager with just these controllers. */
    public void startControllerManager(String... controllers) {
        start(
                "kube-controller-manager",
                "--kubeconfig=" + kubeconfig(),
                "--controllers=" + String.join(",", controllers),
                "--leader-elect=false",
                "--secure-port=0");
    }

    /** Starts a program that ends when this is closed. */
    public Subprocess start(String program, String... arguments) {
        return own(Subprocess.start(program, List.of(arguments), Map.of(), directory()));
    }

    /** The API server's reason for each call to a webhook that failed open. */
    public List<String> failedWebhookCalls() {
        return processes
                .apiServer()
                .log()
                .substring(logStart)
                .lines()
                .filter(line -> line.contains("Failed calling webhook, failing open"))
                .toList();
    }

    public String etcdUrl() {
        return processes.launcher().etcdUrl();
    }

    public void stopApiServer() {
        processes.apiServer().close();
    }

    public void startApiServer() {
        try {
            processes.startApiServer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        awaitApiServer();
    }

    @Override
    public void close() throws Exception {
        if (!shared) {
            super.close();
            processes.close();
            return;
        }
        super.close();
        processes.keys().restore();
        try (ApiServer restored = new ApiServer(directory(), url(), certificate(), adminToken())) {
            eventually(() -> assertThat(restored.api()
                            .get(new Resource.Target("apis"))
                            .orElseThrow()
                            .findValuesAsText("name"))
                    .as("the API groups")
                    .allMatch(group -> group.endsWith(".k8s.io") || !group.contains(".")));
        }
        IDLE.push(processes);
    }

    private void awaitApiServer() {
        eventually(() -> {
            processes.apiServer().requireAlive();
            requireReady();
            // It makes these just after it has turned ready.
            assertThat(api().list(Resource.NAMESPACES, Selection.ALL, Key::of)).hasSizeGreaterThanOrEqualTo(4);
        });
    }

    private static List<? extends JsonNode> readCrds(ApiVersion version) {
        File[] files =
                realCrds(version).map(folder -> folder.toFile().listFiles()).orElse(null);
        if (files == null) {
            return SmallCrds.clusterApi(version);
        }
        return Stream.of(files)
                .flatMap(file -> Yaml.documents(Assertions.contentOf(file, "UTF-8")).stream())
                .toList();
    }
}
