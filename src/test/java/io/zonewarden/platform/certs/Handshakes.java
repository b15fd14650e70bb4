package io.zonewarden.platform.certs;

import io.zonewarden.platform.kube.Pem;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** TLS clients for tests. */
public final class Handshakes {
    /** How the API server words our 404, which it can only get after a handshake. */
    static final String ANSWERED = "could not find the requested resource";

    private Handshakes() {}

    /** Trusts the CA of one folder, and presents the pair of another. */
    public static SSLContext context(Path authority, Optional<Path> client)
            throws IOException, GeneralSecurityException {
        return context(
                read(authority.resolve("ca.crt")).certificates(),
                client.isPresent() ? Optional.of(pairIn(client.get())) : Optional.empty());
    }

    static CertifiedKey pairIn(Path folder) throws IOException {
        return CertifiedKey.read(read(folder.resolve("tls.crt")), read(folder.resolve("tls.key")));
    }

    static Pem read(Path file) throws IOException {
        return Pem.decode(file.getFileName().toString(), Files.readAllBytes(file));
    }

    static X509Certificate served(int port, List<X509Certificate> trusted)
            throws IOException, GeneralSecurityException {
        return served(port, context(trusted, Optional.empty()));
    }

    /** The server's certificate, once it has answered: TLS 1.3 refuses a client only after the handshake. */
    static X509Certificate served(int port, SSLContext context) throws IOException {
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port)) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write("GET / HTTP/1.1\r\nHost: test\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            if (socket.getInputStream().read() < 0) {
                throw new IOException("closed without an answer");
            }
            return (X509Certificate) socket.getSession().getPeerCertificates()[0];
        }
    }

    /** Makes the API server call the service on a path that no webhook has, and returns its complaint. */
    static String apiServerCall(ControlPlane plane, Service service, List<X509Certificate> trusted) {
        plane.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: handshake}
                webhooks:
                  - name: handshake.zonewarden.io
                    admissionReviewVersions: [v1]
                    clientConfig: {url: "%s/validate/nothing", caBundle: %s}
                    sideEffects: None
                    matchConditions: [{name: handshake, expression: "request.name == 'handshake'"}]
                    rules: [{apiGroups: [""], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE]}]
                """.formatted(service.url(), SecretFormat.base64(Pem.write(trusted))));
        return plane.kubectlWithInput("", "create", "sa", "handshake", "--dry-run=server")
                .err();
    }

    private static SSLContext context(List<X509Certificate> trusted, Optional<CertifiedKey> client)
            throws IOException, GeneralSecurityException {
        KeyStore authorities = KeyStore.getInstance("JKS");
        authorities.load(null, null);
        for (X509Certificate authority : trusted) {
            authorities.setCertificateEntry("ca" + authorities.size(), authority);
        }
        KeyStore own = KeyStore.getInstance("JKS");
        own.load(null, null);
        if (client.isPresent()) {
            own.setKeyEntry(
                    "client",
                    client.get().key(),
                    new char[0],
                    client.get().chain().toArray(X509Certificate[]::new));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(authorities);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(own, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
