package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.LoopbackCertificate;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.X509KeyManager;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TenantClientsTest {
    private static final LoopbackCertificate CERTIFICATE = LoopbackCertificate.generate();
    private static final String TRUST = authority(CERTIFICATE);
    private static final String IDENTITY = "client-certificate-data: " + base64(CERTIFICATE.certificate())
            + ", client-key-data: " + base64(CERTIFICATE.key());
    private static final TenantClients CLIENTS = new TenantClients();

    private final HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final String url = "https://127.0.0.1:" + server.getAddress().getPort();
    private final List<HttpExchange> requests = new CopyOnWriteArrayList<>();

    TenantClientsTest() throws Exception {
        TenantKubeconfig own = kubeconfig(url, TRUST, IDENTITY);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.identity(), own.trust(), null);
        server.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters ssl = context.getDefaultSSLParameters();
                ssl.setWantClientAuth(true);
                parameters.setSSLParameters(ssl);
            }
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void readsEveryPageWithItsToken() {
        String large = "{\"metadata\":{\"name\":\"n\"},\"padding\":\"" + "x".repeat(400_000) + "\"}";
        serve(exchange -> answer(
                exchange,
                exchange.getRequestURI().getQuery().contains("continue=next")
                        ? "{\"items\":[" + large + "]}"
                        : "{\"metadata\":{\"continue\":\"next\"},\"items\":[" + String.join(",", large, large, large)
                                + "]}"));

        assertThat(list(TRUST, "token: theirs")).hasSize(4);
        assertThat(requests).hasSize(2).allSatisfy(request -> {
            assertThat(request.getRequestURI().getQuery()).contains("limit=500");
            assertThat(request.getRequestHeaders().get("Authorization")).containsExactly("Bearer theirs");
        });
    }

    @Test
    void presentsItsClientCertificate() {
        serve(exchange -> answer(
                exchange,
                "{\"items\":[{\"metadata\":{\"name\":\""
                        + ((HttpsExchange) exchange).getSSLSession().getPeerPrincipal() + "\"}}]}"));

        assertThat(list(TRUST, IDENTITY)).containsExactly("CN=loopback");
    }

    @Test
    void readsAnRsaKeyAsClusterApiWritesIt() throws Exception {
        PrivateKey key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate();
        StringWriter pem = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(pem)) {
            writer.writeObject(key);
        }
        assertThat(pem.toString()).contains("BEGIN RSA PRIVATE");

        KeyManager[] identity = kubeconfig(
                        url, TRUST, IDENTITY.replace(base64(CERTIFICATE.key()), base64(pem.toString())))
                .identity();

        assertThat(((X509KeyManager) identity[0]).getPrivateKey("client")).isEqualTo(key);
    }

    @Test
    void lendsNoneOfOurCredentialsAndDoesNotRetry() {
        serve(exchange -> exchange.sendResponseHeaders(401, -1));
        List<String> ours = List.of("kubernetes.auth.token", "kubernetes.impersonate.username");
        ours.forEach(property -> System.setProperty(property, "ours"));
        try {
            assertThatThrownBy(() -> list(TRUST, "")).hasMessageContaining("HTTP 401");
        } finally {
            ours.forEach(System::clearProperty);
        }

        assertThat(requests)
                .singleElement()
                .satisfies(request ->
                        assertThat(request.getRequestHeaders()).containsOnlyKeys("Accept", "Host", "User-agent"));
    }

    @Test
    void followsNoRedirect() {
        serve(exchange -> {
            exchange.getResponseHeaders().add("Location", url + "/elsewhere");
            exchange.sendResponseHeaders(302, -1);
        });

        assertThatThrownBy(() -> list(TRUST, "")).hasMessageContaining("HTTP 302");
        assertThat(requests).hasSize(1);
    }

    @Test
    void refusesAHugeObject() {
        serve(exchange -> answer(exchange, "{\"items\":[{\"x\":\"" + "x".repeat(2_100_000) + "\"}]}"));

        assertThatThrownBy(() -> list(TRUST, ""))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("larger than 1 MiB");
    }

    @Test
    void boundsACompressedAnswerByWhatItBecomes() {
        serve(exchange -> {
            exchange.getResponseHeaders().add("Content-Encoding", "gzip");
            exchange.sendResponseHeaders(200, 0);
            try (GZIPOutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
                out.write(("{\"items\":[{\"x\":\"" + "x".repeat(requests.size() * 700_000) + "\"}]}")
                        .getBytes(StandardCharsets.UTF_8));
            }
        });

        assertThat(list(TRUST, "")).hasSize(1);
        assertThatThrownBy(() -> list(TRUST, "")).hasMessageContaining("larger than 1 MiB");
    }

    @Test
    void refusesASmallObjectThatMakesAHugeTree() {
        serve(exchange -> answer(exchange, "{\"items\":[{\"x\":[" + "{},".repeat(10_000) + "{}]}]}"));

        assertThatThrownBy(() -> list(TRUST, "")).hasMessageContaining("more than 20,000 JSON tokens");
    }

    @Test
    void skipsTheLongListsThatNothingReads() {
        serve(exchange -> answer(
                exchange, "{\"items\":[{\"env\":[" + "{},".repeat(20_000) + "{}],\"labels\":{\"env\":\"prod\"}}]}"));

        assertThat(nodes(kubeconfig(url, TRUST, ""), Duration.ofSeconds(60)))
                .map(JsonNode::toString)
                .containsExactly("{\"env\":[],\"labels\":{\"env\":\"prod\"}}");
    }

    @Test
    void boundsTheListsMetadataToo() {
        serve(exchange -> answer(exchange, "{\"metadata\":{" + "\"a\":1,".repeat(10_000) + "\"a\":1}}"));

        assertThatThrownBy(() -> list(TRUST, "")).hasMessageContaining("more than 20,000 JSON tokens");
    }

    @Test
    void countsTokensForEachObjectAfresh() {
        String node = "{\"metadata\":{\"name\":\"n\"},\"x\":[" + "{},".repeat(9_000) + "{}]}";
        serve(exchange -> answer(exchange, "{\"items\":[" + node + "," + node + "]}"));

        assertThat(list(TRUST, "")).hasSize(2);
    }

    @Test
    void givesUpOnAServerThatHangs() {
        serve(exchange -> exchange.sendResponseHeaders(200, 0));

        assertThatThrownBy(() -> nodes(kubeconfig(url, TRUST, ""), Duration.ofMillis(500)))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("in time");
    }

    @Test
    void trustsOnlyItsOwnAuthorityUnlessToldToSkipThat() {
        serve(exchange -> answer(exchange, "{\"items\":[]}"));

        assertThatThrownBy(() -> list(authority(LoopbackCertificate.generate()), ""))
                .isInstanceOf(ApiException.class);
        assertThat(requests).isEmpty();
        assertThat(list("insecure-skip-tls-verify: true", "")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                | exec: {command: absent}        | users[].user.exec
            ''                                | auth-provider: {name: oidc}    | users[].user.auth-provider
            ''                                | tokenFile: absent              | users[].user.tokenFile
            ''                                | client-certificate: absent     | users[].user.client-certificate
            ''                                | client-key: absent             | users[].user.client-key
            certificate-authority: absent     | ''                             | clusters[].cluster.certificate-authority
            proxy-url: absent                 | ''                             | clusters[].cluster.proxy-url
            certificate-authority-data: AAAA  | ''                             | certificate-authority-data is not
            ''                                | client-certificate-data: AAAA  | client-key-data are not
            ''                                | token: two words               | token holds a space
            ''                                | token: [secret                 | it is not YAML
            """)
    void refuses(String cluster, String user, String message) {
        serve(exchange -> answer(exchange, "{}"));

        assertThatThrownBy(() -> list(cluster, user))
                .isInstanceOf(UnusableKubeconfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
        assertThat(requests).isEmpty();
    }

    @Test
    void refusesWhatIsNoKubeconfig() {
        assertThatThrownBy(() -> kubeconfig(url.replace("https", "http"), "", ""))
                .hasMessageContaining("its server");
        assertThatThrownBy(() -> kubeconfig(url + "/?x", "", "")).hasMessageContaining("its server");
        assertThatThrownBy(() -> new TenantKubeconfig(new byte[0])).hasMessageContaining("no context");
        assertThatThrownBy(() -> new TenantKubeconfig(new byte[300_000])).hasMessageContaining("256 KiB");
    }

    private void serve(HttpHandler handler) {
        server.createContext("/", exchange -> {
            requests.add(exchange);
            handler.handle(exchange);
        });
    }

    private List<String> list(String cluster, String user) {
        return nodes(kubeconfig(url, cluster, user), Duration.ofSeconds(60)).stream()
                .map(node -> Key.of(node).name())
                .toList();
    }

    private static List<JsonNode> nodes(TenantKubeconfig kubeconfig, Duration timeout) {
        return CLIENTS.visit(
                kubeconfig,
                timeout,
                new TenantMemory().forOneIn(""),
                api -> api.list(Resource.NODES, Selection.ALL, node -> node));
    }

    private static void answer(HttpExchange exchange, String body) throws IOException {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        exchange.close();
    }

    private static TenantKubeconfig kubeconfig(String address, String cluster, String user) {
        return new TenantKubeconfig("""
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s", %s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(address, cluster, user).getBytes(StandardCharsets.UTF_8));
    }

    private static String authority(LoopbackCertificate certificate) {
        return "certificate-authority-data: " + base64(certificate.certificate());
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}
