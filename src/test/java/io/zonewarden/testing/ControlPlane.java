package io.zonewarden.testing;

import static io.zonewarden.testing.Eventually.eventually;

import io.zonewarden.capi.ApiVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real etcd and kube-apiserver on loopback. Their logs, and the service's, stay under {@code target/it}. */
public final class ControlPlane extends ApiServer {
    private final ControlPlaneLauncher launcher;
    private final String[] flags;
    private final Map<String, String> variables;
    private Subprocess apiServer;

    /** @param flags more flags for kube-apiserver */
    public ControlPlane(String... flags) throws IOException {
        this(Map.of(), flags);
    }

    /** @param variables for the environment of its programs */
    public ControlPlane(Map<String, String> variables, String... flags) throws IOException {
        this(new ControlPlaneLauncher(directoryIfRunnable()), variables, flags);
    }

    private ControlPlane(ControlPlaneLauncher launcher, Map<String, String> variables, String... flags)
            throws IOException {
        super(launcher.directory(), launcher.url(), launcher.certificate(), launcher.adminToken());
        this.launcher = launcher;
        this.variables = variables;
        this.flags = flags;
        launcher.startEtcd(this::start);
        startApiServer();
    }

    /** Installs the real CRDs where they are at hand, and otherwise small ones. */
    public void installClusterApi(ApiVersion version) {
        Prerequisites.findOutsideData("capi/" + version.version())
                .ifPresentOrElse(
                        crds -> kubectl("create", "--validate=false", "-f", crds.toString()),
                        () -> apply(SmallCrds.clusterApi(version)));
        awaitCrds();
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

    /** Starts a program that ends with this control plane. */
    public Subprocess start(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(Prerequisites.program(program)));
        command.addAll(List.of(arguments));
        return own(new Subprocess(command, variables, directory().resolve(program + ".log")));
    }

    /** The API server's reason for each call to a webhook that failed open. */
    public List<String> failedWebhookCalls() {
        return apiServer
                .log()
                .lines()
                .filter(line -> line.contains("Failed calling webhook, failing open"))
                .toList();
    }

    public String etcdUrl() {
        return launcher.etcdUrl();
    }

    public void stopApiServer() {
        apiServer.close();
    }

    public void startApiServer() {
        try {
            launcher.startApiServer((program, arguments) -> apiServer = start(program, arguments), flags);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        eventually(() -> {
            apiServer.requireAlive();
            requireReady();
        });
    }

    @Override
    public void close() throws Exception {
        super.close();
        Subprocess.run(List.of("rm", "-r", directory().resolve("etcd").toString()), Map.of(), "");
    }

    private static Path directoryIfRunnable() throws IOException {
        List.of("etcd", "kube-apiserver", "kubectl").forEach(Prerequisites::program);
        return newDirectory("plane");
    }
}
