package io.zonewarden.cli.common;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.InProcess;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Proxy;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.SmallCrds;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Tunnel;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kubeconfig goes through kubectl and through us. The API server's audit log says who it took each for. */
class KubeconfigIT {
    private static final String ROBOT = "system:serviceaccount:default:robot";

    @AutoClose
    private static ControlPlane plane;

    private static Path directory;
    private static String robotToken;

    @AutoClose
    private Tunnel tunnel;

    @BeforeAll
    static void start() throws Exception {
        directory = ApiServer.newDirectory("kubeconfigs");
        LoopbackCertificate authority = LoopbackCertificate.generate();
        Files.writeString(directory.resolve("ca.crt"), authority.certificate());
        ClientKeys.issue(authority, "RSA", "rsa", directory);
        ClientKeys.issue(authority, "EC", "ec", directory);
        ClientKeys.issue(authority, "Ed25519", "ed", directory);
        ClientKeys.issue(authority, "EC", "api.example", directory);
        Files.writeString(
                directory.resolve("audit.yaml"),
                "# YAML\n{apiVersion: audit.k8s.io/v1, kind: Policy, omitStages: [RequestReceived], rules: [{level: Metadata,"
                        + " verbs: [list, get], resources: [{group: cluster.x-k8s.io}]}]}");
        plane = new ControlPlane(
                "--client-ca-file=" + directory.resolve("ca.crt"),
                "--tls-sni-cert-key=" + directory.resolve("api.example.crt") + ","
                        + directory.resolve("api.example.pkcs8"),
                "--audit-policy-file=" + directory.resolve("audit.yaml"),
                "--audit-log-path=" + directory.resolve("audit.log"));
        plane.certificate().writeTo(directory);
        plane.apply(SmallCrds.clusterApi(ApiVersion.V1BETA2));
        plane.kubectl("apply", "-f", "k8s/crds");
        plane.awaitCrds();
        eventually(() -> plane.kubectl("get", "namespace", "default"));
        plane.kubectl("create", "serviceaccount", "robot");
        robotToken = plane.kubectl("create", "token", "robot").strip();
        Files.writeString(directory.resolve("token"), robotToken + "\n");
        writePlugin();
    }

    @BeforeEach
    void openTunnel() throws IOException {
        tunnel = new Tunnel();
    }

    /** A row that names no server or authority gets the API server's own. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            admin  |           | | token: ADMIN
            viewer |           | | token: ADMIN, as: viewer
            zoë    |           | | token: ADMIN, as: zoë, as-uid: "7", as-groups: [a, "b, c"], as-user-extra: {a.io/B c: [x, z]}
            viewer |           | | token: ADMIN, extensions: [{name: a, extension: &v {as: viewer}}], <<: *v
            ROBOT  |           | | tokenFile: token
            ROBOT  |           | | tokenFile: token, token: ADMIN
            admin  |           | | tokenFile: absent, token: ADMIN
            rsa    |           | | client-certificate: rsa.crt, client-key: rsa.pkcs1
            rsa    |           | | client-certificate: rsa.crt, client-key: rsa.pkcs8
            ec     |           | | client-certificate: ec.crt, client-key: ec.sec1
            ec     |           | | client-certificate: ec.crt, client-key: ec.pkcs8
            ed     |           | | client-certificate: ed.crt, client-key: ed.pkcs8
            ec     |           | | client-certificate: ec.crt, client-key: ec.pkcs8, token: ADMIN
            ROBOT  |           | | exec: {V1, command: ./login, args: [token, "a&b $HOME 'c'"]}
            ROBOT  |           | | exec: {V1BETA1, command: ./login, env: [{name: MODE, value: token}]}
            ed     |           | | exec: {V1, command: ./login, args: [certificate]}
            admin  |           | | exec: {V1, command: ./login, args: [fail]}, token: ADMIN
            ROBOT  |           | extensions: [{name: client.authentication.k8s.io/exec, extension: {a: b}}] | exec: {V1, command: ./login, args: [token], provideClusterInfo: true}
            ROBOT  |           | | auth-provider: {name: oidc, config: {client-id: a, idp-issuer-url: "https://127.0.0.1:1", id-token: JWT}}
            admin  |           | insecure-skip-tls-verify: true                                    | token: ADMIN
            admin  |           | tls-server-name: api.example, certificate-authority: ca.crt       | token: ADMIN
            admin  | 127.0.0.1 | proxy-url: "http://TUNNEL"                                        | token: ADMIN
            admin  | 127.0.0.1 | proxy-url: "socks5://TUNNEL"                                      | token: ADMIN
            admin  | me:a@+b@127.0.0.1 | proxy-url: "http://me:a%40+b@TUNNEL"                      | token: ADMIN
            ec     | far.example | server: "https://far.example:PORT", proxy-url: "http://TUNNEL", tls-server-name: 127.0.0.1 | client-certificate: ec.crt, client-key: ec.pkcs8
            """)
    void weAreWhoKubectlIs(String name, String proxied, String cluster, String user) throws IOException {
        compare(name.replace("ROBOT", ROBOT), proxied, kubeconfig(cluster, user), Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                        |
            api.example | server: "https://api.example:PORT", certificate-authority: ca.crt
            """)
    void theProxyVariablesMeanTheSame(String proxied, String cluster) throws IOException {
        compare("admin", proxied, kubeconfig(cluster, "token: ADMIN"), proxyVariables());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            as must name a user     | | token: ADMIN, as-groups: [viewers]
            HTTP 401                | | client-certificate: tls.crt, client-key: tls.key
            is not the key of       | | client-certificate: ec.crt, client-key: rsa.pkcs8
            exec.interactiveMode    | | exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, args: [token]}
            is not trusted          | certificate-authority: ca.crt    | token: ADMIN
            matching other.example  | tls-server-name: other.example   | token: ADMIN
            Connection refused      | proxy-url: "http://127.0.0.1:1"  | token: ADMIN
            """)
    void whatFailsKubectlFailsUs(String message, String cluster, String user) throws IOException {
        Path file = kubeconfig(cluster, user);

        assertThat(kubectl(file, "default", Map.of()).exitCode()).isEqualTo(1);
        Subprocess.Result ours = run(Map.of(), "status", "--kubeconfig", file.toString());
        assertThat(ours.exitCode()).isEqualTo(2);
        assertThat(ours.err()).startsWith("zonewarden: ").contains(message);
    }

    @Test
    void aViewerCannotCordonWithAnAdministratorsToken() throws IOException {
        new Machines(plane.api(), Capi.LATEST).cluster("prod", "a", "b");
        plane.kubectl("create", "clusterrole", "reader", "--verb=get,list", "--resource=*.*");
        plane.kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader", "--user=reader");
        String file = kubeconfig(null, "token: ADMIN, as: reader").toString();
        eventually(() -> plane.kubectl("get", "clusters", "--as=reader"));

        assertThat(run(Map.of(), "cordon", "prod", "a", "--kubeconfig", file).err())
                .contains("HTTP 403", "User \"reader\" cannot create");
        assertThat(plane.kubectl("get", "placementpolicies", "-o", "name")).isEmpty();
    }

    @Test
    void aPluginsOwnMessageIsShown() throws IOException {
        Path file = kubeconfig(null, "exec: {V1, command: ./login, args: [fail]}");

        Subprocess.Result ours = Service.run(Map.of(), "", "status", "--kubeconfig", file.toString());

        assertThat(ours.exitCode()).isEqualTo(2);
        assertThat(ours.err()).contains("Your session has ended.\n", "exec.command ./login failed with exit code 7");
    }

    @Test
    void aCommandTriesAgainWhenAskedTo() throws IOException {
        try (Proxy busy = new Proxy(plane.certificate(), plane.url())) {
            busy.turnAwayOnce();
            Path file = kubeconfig("server: \"" + busy.url() + "\"", "token: ADMIN");

            Subprocess.Result ours = run(Map.of(), "status", "-A", "--kubeconfig", file.toString());

            assertThat(ours.exitCode()).as(ours.err()).isZero();
        }
    }

    @Test
    void theServiceReadsItsKubeconfigAndProxyVariablesInTheSameWay() throws IOException {
        Map<String, String> variables = new HashMap<>(proxyVariables());
        String cluster = "server: \"https://api.example:PORT\", certificate-authority: ca.crt";
        variables.put(
                "KUBECONFIG",
                kubeconfig(cluster, "token: ADMIN, as: service, as-groups: [\"system:masters\"]")
                        .toString());

        try (Service service = new Service(directory, variables)) {
            service.awaitReady();
            assertThat(identity("/impersonatedUser/username", "service")
                            .at("/user/username")
                            .asText())
                    .isEqualTo("admin");
        }
        assertThat(tunnel.takeCalls()).containsExactly("api.example");
    }

    private void compare(String name, String proxied, Path file, Map<String, String> variables) throws IOException {
        String theirs = UUID.randomUUID().toString();
        String ours = UUID.randomUUID().toString();
        List<String> calls = proxied == null ? List.of() : List.of(proxied);
        Path seen = directory.resolve("seen");
        Files.writeString(seen, "{}");

        Subprocess.Result kubectl = kubectl(file, theirs, variables);
        assertThat(kubectl.exitCode() == 0 || kubectl.err().contains("Forbidden"))
                .as(kubectl.err())
                .isTrue();
        assertThat(tunnel.takeCalls()).isEqualTo(calls);
        JsonNode toldByKubectl = Json.parse(Files.readString(seen));
        Files.writeString(seen, "{}");
        Subprocess.Result status = run(variables, "status", "-n", ours, "--kubeconfig", file.toString());

        assertThat(status.exitCode() == 0 || status.err().contains("HTTP 403"))
                .as(status.err())
                .isTrue();
        assertThat(tunnel.takeCalls()).isEqualTo(calls);
        assertThat(Json.parse(Files.readString(seen)))
                .as("what the plugin was told")
                .isEqualTo(toldByKubectl);
        JsonNode identity = identity("/objectRef/namespace", ours);
        assertThat(identity).isEqualTo(identity("/objectRef/namespace", theirs));
        assertThat(identity.at("/impersonatedUser/username")
                        .asText(identity.at("/user/username").asText()))
                .isEqualTo(name);
    }

    /** Who made the first audited request that has this value. */
    private static JsonNode identity(String pointer, String value) {
        AtomicReference<JsonNode> found = new AtomicReference<>();
        eventually(() -> {
            String log = Assertions.contentOf(directory.resolve("audit.log").toFile(), "UTF-8");
            List<JsonNode> events = log.substring(0, log.lastIndexOf('\n') + 1)
                    .lines()
                    .map(Json::parse)
                    .filter(event -> event.at(pointer).asText().equals(value))
                    .toList();
            assertThat(events).isNotEmpty();
            found.set(events.get(0));
        });
        return ((ObjectNode) found.get()).retain("user", "impersonatedUser");
    }

    private static Subprocess.Result kubectl(Path file, String namespace, Map<String, String> variables) {
        String path = "/apis/cluster.x-k8s.io/v1beta2/namespaces/" + namespace + "/clusters";
        return Subprocess.run(
                List.of(Prerequisites.program("kubectl"), "--kubeconfig=" + file, "get", "--raw", path), variables, "");
    }

    /** A JVM for each row would take a minute. A native executable is quick, and is where a row may differ. */
    private static Subprocess.Result run(Map<String, String> variables, String... arguments) {
        return variables.isEmpty() && Service.command().contains("-jar")
                ? InProcess.run(arguments)
                : Service.run(variables, "", arguments);
    }

    private Map<String, String> proxyVariables() {
        return Map.of("HTTPS_PROXY", tunnel.url("http"), "NO_PROXY", "*.corp.example");
    }

    private Path kubeconfig(String clusterFields, String user) throws IOException {
        String given = clusterFields == null ? "" : clusterFields;
        String cluster = (given.contains("server:") ? "" : "server: \"" + plane.url() + "\", ")
                + (given.matches(".*(authority|insecure).*") ? "" : "certificate-authority: tls.crt, ")
                + given;
        String text = """
                apiVersion: v1
                kind: Config
                current-context: x
                contexts: [{name: x, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {%s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(cluster, user)
                .replace("V1BETA1", "apiVersion: client.authentication.k8s.io/v1beta1")
                .replace("V1", "apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never")
                .replace("PORT", String.valueOf(URI.create(plane.url()).getPort()))
                .replace("://TUNNEL", tunnel.url(""))
                .replace("@TUNNEL", tunnel.url("").replace("://", "@"))
                .replace("ADMIN", plane.adminToken())
                .replace("JWT", robotToken);
        return Files.writeString(Files.createTempFile(directory, "kubeconfig", ".yaml"), text);
    }

    private static void writePlugin() throws IOException {
        Files.writeString(
                directory.resolve("token.json"),
                Json.object().put("token", robotToken).toString());
        Files.writeString(
                directory.resolve("certificate.json"),
                Json.object()
                        .put("clientCertificateData", Files.readString(directory.resolve("ed.crt")))
                        .put("clientKeyData", Files.readString(directory.resolve("ed.pkcs8")))
                        .toString());
        Path plugin = Files.writeString(directory.resolve("login"), """
                #!/bin/sh
                cd "$(dirname "$0")"
                [ "$1" = fail ] && { echo "Your session has ended." >&2; exit 7; }
                echo "A newer version of this plugin is available." >&2
                printf '{"info": %s, "arguments": "%s"}' "${KUBERNETES_EXEC_INFO:?}" "$#: $*" > seen
                version=$(printf %s "$KUBERNETES_EXEC_INFO" | grep -o 'client.authentication.k8s.io/v[a-z0-9]*')
                printf '{"kind": "ExecCredential", "apiVersion": "%s", "status": %s}' "$version" "$(cat "${1:-$MODE}.json")"
                """);
        assertThat(plugin.toFile().setExecutable(true)).isTrue();
    }
}
