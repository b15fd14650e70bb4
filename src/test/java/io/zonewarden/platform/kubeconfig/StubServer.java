package io.zonewarden.platform.kubeconfig;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.testing.LoopbackCertificate;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;

/** A server on loopback, with TLS and without, that notes what it is sent. */
final class StubServer implements AutoCloseable {
    private final List<Headers> requests = new CopyOnWriteArrayList<>();
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final HttpsServer server;
    private final HttpServer plain;
    private volatile ToIntFunction<HttpExchange> status = request -> 200;
    private volatile String body = "{}";

    StubServer(LoopbackCertificate certificate) {
        try {
            plain = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            server.setHttpsConfigurator(new HttpsConfigurator(context(certificate)) {
                @Override
                public void configure(HttpsParameters connection) {
                    SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                    parameters.setSNIMatchers(List.of(new AnyName()));
                    connection.setSSLParameters(parameters);
                }
            });
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        for (HttpServer each : List.of(server, plain)) {
            each.createContext("/", this::answer);
            each.start();
        }
    }

    static String header(HttpExchange request, String name) {
        return Objects.toString(request.getRequestHeaders().getFirst(name), "");
    }

    String url() {
        return "https://127.0.0.1:" + server.getAddress().getPort();
    }

    String plainUrl() {
        return "http://127.0.0.1:" + plain.getAddress().getPort();
    }

    void answerWith(ToIntFunction<HttpExchange> newStatus) {
        status = newStatus;
    }

    void setBody(String newBody) {
        body = newBody;
    }

    /** The header in each request so far, or "". */
    List<String> headers(String name) {
        return requests.stream()
                .map(headers -> Objects.toString(headers.getFirst(name), ""))
                .toList();
    }

    Set<String> namesAskedFor() {
        return names;
    }

    @Override
    public void close() {
        server.stop(0);
        plain.stop(0);
    }

    private void answer(HttpExchange request) throws IOException {
        try (request) {
            requests.add(request.getRequestHeaders());
            request.getRequestBody().readAllBytes();
            byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
            request.sendResponseHeaders(status.applyAsInt(request), bytes.length);
            request.getResponseBody().write(bytes);
        }
    }

    private static SSLContext context(LoopbackCertificate certificate) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        Certificate[] chain =
                new Pem("tls.crt", certificate.certificate()).certificates().toArray(Certificate[]::new);
        store.setKeyEntry("server", new Pem("tls.key", certificate.key()).privateKey(), new char[0], chain);
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, new char[0]);
        return SSLUtils.sslContext(keys.getKeyManagers(), null);
    }

    private final class AnyName extends SNIMatcher {
        AnyName() {
            super(StandardConstants.SNI_HOST_NAME);
        }

        @Override
        public boolean matches(SNIServerName name) {
            names.add(new String(name.getEncoded(), StandardCharsets.US_ASCII));
            return true;
        }
    }
}
