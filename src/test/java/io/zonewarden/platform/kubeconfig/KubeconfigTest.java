package io.zonewarden.platform.kubeconfig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource.Target;
import io.zonewarden.testing.LoopbackCertificate;
import io.zonewarden.testing.Tunnel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real API server is not needed for. KubeconfigIT compares identities with kubectl's. */
class KubeconfigTest {
    private static final LoopbackCertificate CERTIFICATE = LoopbackCertificate.generate();
    private static final Target VERSION = new Target("version");
    private static final String PLUGIN = "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, ";

    @AutoClose
    private final StubServer server = new StubServer(CERTIFICATE);

    private final List<KubernetesClient> clients = new CopyOnWriteArrayList<>();

    @TempDir
    private Path directory;

    @AfterEach
    void close() {
        clients.forEach(KubernetesClient::close);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            | as: [viewer]                                   | user "u": as must be text
            | as: " "                                        | as must name a user
            | as: "a\\nb"                                    | as holds a line break
            | as: a, as-groups: viewers                      | as-groups must be a list
            | as: a, as-user-extra: {k: v}                   | as-user-extra.k must be a list
            | token: "secret two"                            | token gives a token that is empty, or holds a space
            | token: secret, username: me                    | is set beside a token
            | tokenFile: absent                              | absent, which cannot be read
            | client-certificate: tls.crt                    | client-key or client-key-data must go with
            | client-certificate: tls.crt, client-key: other | client-key is not the key of
            | client-certificate: tls.crt, client-key-data: secret! | client-key-data is not base64
            | auth-provider: {name: gcp}                     | only oidc is supported
            | exec: plugin                                   | exec must be a mapping
            | exec: {command: a, apiVersion: client.authentication.k8s.io/v1alpha1} | exec.apiVersion must be
            | exec: {command: a, apiVersion: client.authentication.k8s.io/v1}       | exec.interactiveMode must be
            | PLUGIN command: ./absent, installHint: Get it.} | ./absent was not found, or is not executable: Get it.
            | PLUGIN command: sh, args: [-c, exit 3]}         | sh failed with exit code 3
            | PLUGIN command: echo, args: [secret]}           | other than an ExecCredential
            | PLUGIN command: "true"}                         | did not print an ExecCredential
            | PLUGIN command: "yes"}                          | more than 1 MiB
            | PLUGIN command: echo, args: ['{"apiVersion": "client.authentication.k8s.io/v1"}']} | neither a token nor
            proxy-url: "https://me:secret@127.0.0.1:1" |     | cluster "c": proxy-url starts with https://
            proxy-url: "127.0.0.1:1"                   |     | proxy-url must start with
            tls-server-name: "a:443"                   |     | tls-server-name must be a DNS name
            insecure-skip-tls-verify: "false"          |     | must be true or false
            insecure-skip-tls-verify: true             |     | beside a certificate authority
            certificate-authority-data: YQ==           |     | are both set
            """)
    void refusesByNameBeforeAnyRequest(String cluster, String user, String message) throws IOException {
        Files.writeString(
                directory.resolve("other"), LoopbackCertificate.generate().key());
        Path file = write(cluster == null ? "" : cluster, user == null ? "" : user.replace("PLUGIN", PLUGIN));

        assertThatThrownBy(() -> open(file))
                .isInstanceOf(KubeconfigException.class)
                .hasMessageStartingWith(file.toString())
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }

    @Test
    void theFirstFileToUseANameGivesTheWholeEntry() throws IOException {
        Path first = Files.writeString(directory.resolve("first"), "users: [{name: u, user: {tokenFile: token}}]");
        Files.writeString(directory.resolve("token"), "first\n");
        Path empty = Files.writeString(directory.resolve("empty"), "");
        String places = "absent::" + empty + ":" + first + ":" + write("", "token: second, as: other");

        open(Kubeconfig.find("", new Environment(Map.of("KUBECONFIG", places)))).get(VERSION);

        assertThat(server.headers("Authorization")).containsExactly("Bearer first");
        assertThat(server.headers("Impersonate-User")).containsExactly("");
    }

    @Test
    void aPasswordIsSentOnlyOverTls() throws IOException {
        Path file = write("", "username: me, password: secret, as: viewer");
        open(file).get(VERSION);
        Files.writeString(file, Files.readString(file).replace(server.url(), server.plainUrl()));
        open(file).get(VERSION);

        assertThat(server.headers("Authorization")).containsExactly("Basic bWU6c2VjcmV0", "");
        assertThat(server.headers("Impersonate-User")).containsExactly("viewer", "viewer");
    }

    @Test
    void aUserWhoIsMissingOrThereTwiceIsNotAnonymous() throws IOException {
        Path file = write("", "");
        String text = Files.readString(file);

        Files.writeString(file, text.replace("user: u", "user: v"));
        assertThatThrownBy(() -> open(file)).hasMessageContaining("user is \"v\", which is not among the users");
        Files.writeString(file, text.replace("users: [", "users: [{name: u}, "));
        assertThatThrownBy(() -> open(file)).hasMessageContaining("users has the name \"u\" twice");
    }

    @Test
    void aRejectedTokenIsFetchedAgain() throws IOException {
        Path answer = directory.resolve("answer");
        String credential = "{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"status\": {\"token\": \"%s\"}}";
        Files.writeString(answer, credential.formatted("old"));
        KubeApi api = open(write("", PLUGIN + "command: cat, args: ['" + answer + "']}"))
                .retryingWhenAsked();
        server.answerWith(request -> StubServer.header(request, "Authorization").endsWith("new") ? 200 : 401);

        assertThatThrownBy(() -> api.get(VERSION)).hasMessageContaining("HTTP 401");
        Files.delete(answer);
        assertThatThrownBy(() -> api.get(VERSION)).hasMessageContaining("cat failed with exit code 1");
        Files.writeString(answer, credential.formatted("new"));
        api.get(VERSION);
        api.get(VERSION);

        assertThat(server.headers("Authorization"))
                .containsExactly("Bearer old", "Bearer old", "Bearer old", "Bearer old", "Bearer new", "Bearer new");
    }

    @Test
    void aRewrittenFileLendsItsTokenOnlyToTheSameServerAndRole() throws IOException {
        Path file = write("", "token: old");
        KubeApi api = open(file);
        server.answerWith(request -> 401);
        String renewed = Files.readString(file).replace("token: old", "token: new");

        for (String text : List.of(
                renewed.replace(server.url(), "https://127.0.0.1:1"),
                renewed.replace("token: new", "token: new, as: viewer"),
                renewed.replace("token: new", ""),
                renewed,
                renewed)) {
            Files.writeString(file, text);
            assertThatThrownBy(() -> api.get(VERSION)).hasMessageContaining("HTTP 401");
        }

        assertThat(server.headers("Authorization"))
                .containsExactly("Bearer old", "Bearer old", "Bearer old", "Bearer old", "Bearer new");
    }

    @Test
    void anExpiredOidcTokenIsRenewedAndSaved() throws IOException {
        String fresh = "e30."
                + Base64.getEncoder().encodeToString(Json.bytes(Json.object().put("exp", Integer.MAX_VALUE))) + ".c2ln";
        server.setBody(Json.object()
                .put("token_endpoint", server.url() + "/token")
                .put("id_token", fresh)
                .put("refresh_token", "second")
                .toString());
        Path file = write(
                "",
                "auth-provider: {name: oidc, config: {client-id: a, id-token: old, refresh-token: first,"
                        + " idp-issuer-url: '" + server.url() + "'}}");

        open(file).get(VERSION);
        open(file).get(VERSION);

        assertThat(server.headers("Authorization")).hasSize(4).endsWith("Bearer " + fresh, "Bearer " + fresh);
        assertThat(file).content().contains("second").doesNotContain("first");
    }

    @ParameterizedTest
    @CsvSource({"429, 0, 11", "503, 0, 11", "429, 3600, 1", "429, '', 1", "500, '', 1", "403, 0, 1"})
    void aCommandRetriesOnlyWhenAskedAndNotForEver(int status, String retryAfter, int requests) throws IOException {
        server.answerWith(request -> turnAway(request, status, retryAfter));
        KubeApi api = open(write("", "")).retryingWhenAsked();

        assertThatThrownBy(() -> api.get(VERSION)).hasMessageContaining("HTTP " + status);
        assertThat(server.headers("Accept")).hasSize(requests);
    }

    @Test
    void theServiceNeverWaitsToRetryAndNobodyDoesPastADeadline() throws IOException {
        KubeApi api = open(write("", ""));
        server.answerWith(request -> turnAway(request, 429, "0"));
        assertThatThrownBy(() -> api.get(VERSION)).hasMessageContaining("HTTP 429");
        server.answerWith(request -> turnAway(request, 429, "12"));
        assertThatThrownBy(() ->
                        api.retryingWhenAsked().within(Duration.ofSeconds(12)).get(VERSION))
                .hasMessageContaining("HTTP 429");

        assertThat(server.headers("Accept")).hasSize(2);
    }

    @Test
    void theServerNameIsSentAndIsTheOnlyOneThatCounts() throws IOException {
        KubeApi api = open(write("tls-server-name: kubernetes", ""));

        assertThatThrownBy(() -> api.get(VERSION))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("kubernetes");
        assertThat(server.namesAskedFor()).containsExactly("kubernetes");
    }

    @Test
    void aPodFollowsNoProxyWithAWildcard() throws IOException {
        try (Tunnel tunnel = new Tunnel()) {
            var environment = new Environment(Map.of("HTTPS_PROXY", tunnel.url("http"), "NO_PROXY", "*.corp.example"));
            for (String host : List.of("127.0.0.1", "api.other.example")) {
                Config pod = Config.empty();
                pod.setMasterUrl(server.url().replace("127.0.0.1", host));
                pod.setTrustCerts(true);
                pod.setHttpsProxy(tunnel.url("http"));
                pod.setNoProxy(new String[] {"*.corp.example"});

                assertThat(open(new InCluster(pod, environment)).get(VERSION)).isPresent();
            }
            assertThat(tunnel.takeCalls()).containsExactly("api.other.example");
        }
    }

    private static int turnAway(HttpExchange request, int status, String retryAfter) {
        if (!retryAfter.isEmpty()) {
            request.getResponseHeaders().add("Retry-After", retryAfter);
        }
        return status;
    }

    private Path write(String cluster, String user) throws IOException {
        return Files.writeString(
                CERTIFICATE.writeTo(directory).resolve("config"), """
                current-context: x
                contexts: [{name: x, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s", certificate-authority: tls.crt, %s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(server.url(), cluster, user));
    }

    private KubeApi open(Path file) {
        return open(Kubeconfig.read(file, "", new Environment(Map.of())));
    }

    private KubeApi open(Connection connection) {
        KubernetesClient client = connection.open(new KubernetesClientBuilder());
        clients.add(client);
        return new KubeApi(() -> client);
    }
}
