import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.json.Json;
import io.zonewarden.kube.KubeApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/** etcd and kube-apiserver on loopback. */
final class ControlPlane {
    private final Programs programs;
    private final Path state;
    private final int port;
    private final String adminToken = UUID.randomUUID().toString();

    ControlPlane(Programs programs, Path state) throws IOException {
        this.programs = programs;
        this.state = state;
        this.port = programs.freePort();
    }

    /** Returns the administrator's API, once it is ready. */
    KubeApi start() throws IOException, GeneralSecurityException, InterruptedException {
        Files.writeString(state.resolve("tokens.csv"), adminToken + ",admin,admin,system:masters\n");
        Files.writeString(state.resolve("accounts.key"), newKey());
        writeKubeconfig("kubeconfig", adminToken, "default");
        programs.serve(
                "kube-apiserver",
                Map.of(),
                "--etcd-servers=" + startEtcd(),
                "--secure-port=" + port,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--cert-dir=" + state,
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key",
                "--service-account-issuer=https://127.0.0.1",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--disable-admission-plugins=ServiceAccount");
        programs.await(
                "kube-apiserver",
                () -> Files.exists(certificate())
                        && programs.kubectl("get", "--raw", "/readyz").equals("ok"));
        KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl(url())
                        .withCaCertFile(certificate().toString())
                        .withOauthToken(adminToken)
                        .withRequestRetryBackoffLimit(0)
                        .build())
                .build();
        return new KubeApi(() -> client);
    }

    Path writeKubeconfig(String name, String token, String namespace) throws IOException {
        String authority = Json.MAPPER.writeValueAsString(certificate().toString());
        return Files.writeString(state.resolve(name), """
                apiVersion: v1
                kind: Config
                current-context: playground
                clusters: [{name: playground, cluster: {server: "%s", certificate-authority: %s}}]
                users: [{name: playground, user: {token: %s}}]
                contexts: [{name: playground, context: {cluster: playground, user: playground, namespace: %s}}]
                """.formatted(url(), authority, token, namespace));
    }

    private String url() {
        return "https://127.0.0.1:" + port;
    }

    /** kube-apiserver issues it to itself. */
    private Path certificate() {
        return state.resolve("apiserver.crt");
    }

    private String startEtcd() throws IOException {
        String clients = "http://127.0.0.1:" + programs.freePort();
        String peers = "http://127.0.0.1:" + programs.freePort();
        programs.serve(
                "etcd",
                Map.of(),
                "--data-dir=etcd",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers,
                "--unsafe-no-fsync",
                "--log-level=warn");
        return clients;
    }

    private static String newKey() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
        return "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                + "\n-----END PRIVATE KEY-----\n";
    }
}
