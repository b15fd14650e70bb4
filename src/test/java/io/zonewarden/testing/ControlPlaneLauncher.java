package io.zonewarden.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Configures and starts etcd and kube-apiserver on loopback. {@code k8s/playground/run} compiles this file and
 * {@link LoopbackCertificate} too, so neither may use a test library.
 */
public final class ControlPlaneLauncher {
    /** A port is bound seconds after it is picked, so each fork has a range. Cluster API's in-memory provider has 19,000 to 21,000. */
    private static final int FIRST_PORT =
            Map.of("fork-1", 21_000, "fork-2", 24_600).getOrDefault(System.getProperty("zonewarden.fork", ""), 12_000);

    private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

    private final LoopbackCertificate certificate = LoopbackCertificate.generate();
    private final String adminToken = UUID.randomUUID().toString();
    private final int port = freePort();
    private final String etcdUrl = "http://127.0.0.1:" + freePort();
    private final Path directory;

    /** Starts a program. The caller decides where it is found, where it logs and when it ends. */
    public interface Starter {
        void start(String program, String... arguments) throws IOException;
    }

    /** @param directory takes etcd's data, the administrator's token, and the certificate as tls.crt and tls.key */
    public ControlPlaneLauncher(Path directory) throws IOException {
        this.directory = directory;
        certificate.writeTo(directory);
        Files.writeString(directory.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
    }

    /** A free loopback port, below the range from which outgoing connections take theirs. */
    public static int freePort() {
        for (int attempt = 0; attempt < 1_000; attempt++) {
            int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(3_600);
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                if (PORTS_GIVEN.add(port)) {
                    return probe.getLocalPort();
                }
            } catch (IOException taken) {
                PORTS_GIVEN.add(port);
            }
        }
        throw new IllegalStateException("no free port on 127.0.0.1");
    }

    public static String kubeconfig(
            String context, String server, LoopbackCertificate authority, String token, String namespace) {
        return """
                apiVersion: v1
                kind: Config
                current-context: %1$s
                clusters: [{name: %1$s, cluster: {server: "%2$s", certificate-authority-data: %3$s}}]
                users: [{name: %1$s, user: {token: %4$s}}]
                contexts: [{name: %1$s, context: {cluster: %1$s, user: %1$s, namespace: %5$s}}]
                """.formatted(context, server, authority.base64(), token, namespace);
    }

    public Path directory() {
        return directory;
    }

    public String url() {
        return "https://127.0.0.1:" + port;
    }

    public LoopbackCertificate certificate() {
        return certificate;
    }

    public String adminToken() {
        return adminToken;
    }

    String etcdUrl() {
        return etcdUrl;
    }

    public void startEtcd(Starter starter) throws IOException {
        String peers = "http://127.0.0.1:" + freePort();
        starter.start(
                "etcd",
                "--data-dir=" + directory.resolve("etcd"),
                "--listen-client-urls=" + etcdUrl,
                "--advertise-client-urls=" + etcdUrl,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers,
                "--unsafe-no-fsync",
                "--log-level=warn");
    }

    /** It does not wait. A second call, once the first has ended, serves the same data on the same port. */
    public void startApiServer(Starter starter, String... moreFlags) throws IOException {
        List<String> flags = new ArrayList<>(List.of(
                "--etcd-servers=" + etcdUrl,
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
        flags.addAll(List.of(moreFlags));
        starter.start("kube-apiserver", flags.toArray(String[]::new));
    }
}
