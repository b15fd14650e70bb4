package io.zonewarden.platform.certs;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The components own-certificate and client-certificate, with the development script's certificates. */
class OwnCertificateIT {
    @TempDir
    static Path scratch;

    @AutoClose
    private static ControlPlane plane;

    private static Installation installation;
    private static Service service;
    private static DevelopmentCa servers;
    private static DevelopmentCa clients;
    private static Path apiServerPair;
    private static Path volume;

    @BeforeAll
    static void start() throws Exception {
        servers = new DevelopmentCa(scratch.resolve("servers"));
        clients = new DevelopmentCa(scratch.resolve("clients"));
        apiServerPair = clients.client("kube-apiserver", "test");
        volume = Files.createDirectory(scratch.resolve("volume"));
        project(servers.server());
        int port = Subprocess.freePort();
        plane = new ControlPlane("--admission-control-config-file=" + admissionConfiguration(port));
        installation = new Installation(plane, "own-certificate", "client-certificate");
        service = installation
                .launch(Map.of(
                        "ZONEWARDEN_WEBHOOK_PORT", String.valueOf(port),
                        "ZONEWARDEN_CERT_DIR", volume.toString(),
                        "ZONEWARDEN_CA_FILE", volume.resolve("ca.crt").toString(),
                        "ZONEWARDEN_CLIENT_CA_FILE", clients.authorityFile().toString()))
                .awaitReady();
    }

    @Test
    void publishesTheCaAndAnswersTheApiServer() throws Exception {
        List<X509Certificate> trusted = Handshakes.read(servers.authorityFile()).certificates();
        eventually(() -> assertThat(service.metric("zonewarden_registration_broken", "reason=missing"))
                .isEqualTo(2));
        installation.register(service.url(), "");

        eventually(() -> assertThat(SelfIssuedIT.bundles(plane)).containsOnly(trusted));
        eventually(() ->
                assertThat(Handshakes.apiServerCall(plane, service, trusted)).contains(Handshakes.ANSWERED));
        eventually(() ->
                assertThat(service.metric("zonewarden_registration_broken")).isZero());
        assertThat(plane.kubectl("get", "secrets", "-n", Installation.NAMESPACE))
                .isEmpty();
    }

    @Test
    void letsNoOtherClientIn() throws Exception {
        Path stranger = new DevelopmentCa(scratch.resolve("other")).client("kube-apiserver", "test");
        for (Optional<Path> client : List.of(
                Optional.<Path>empty(), Optional.of(stranger), Optional.of(clients.client("kubelet", "test")))) {
            SSLContext context = Handshakes.context(servers.folder(), client);
            assertThatIOException()
                    .as("%s", client)
                    .isThrownBy(() -> Handshakes.served(service.webhookPort(), context));
        }
    }

    @Test
    void followsTheSymlinkSwap() throws Exception {
        X509Certificate before = served();
        project(servers.server());
        X509Certificate after = Handshakes.pairIn(servers.folder()).certificate();

        eventually(() -> assertThat(served()).isEqualTo(after).isNotEqualTo(before));
    }

    @Test
    void unusableFilesEndTheStartWithOneClearLine() {
        Service broken = installation.launch(Map.of(
                "ZONEWARDEN_CERT_DIR",
                clients.folder().toString(),
                "ZONEWARDEN_CLIENT_CA_FILE",
                clients.authorityFile().toString()));

        assertThat(broken.process().awaitExit()).isEqualTo(2);
        assertThat(broken.log()).containsPattern("zonewarden: ZONEWARDEN_CERT_DIR=.* there is no file .*tls.crt");
    }

    private static X509Certificate served() throws Exception {
        return Handshakes.served(
                service.webhookPort(), Handshakes.context(servers.folder(), Optional.of(apiServerPair)));
    }

    /** Updates the volume as the kubelet does. */
    private static void project(Path source) throws IOException {
        Path version = Files.createTempDirectory(volume, "..version");
        for (String name : List.of("ca.crt", "tls.crt", "tls.key")) {
            Files.copy(source.resolve(name), version.resolve(name));
            if (!Files.isSymbolicLink(volume.resolve(name))) {
                Files.createSymbolicLink(volume.resolve(name), Path.of("..data", name));
            }
        }
        Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), version.getFileName());
        Files.move(link, volume.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }

    private static Path admissionConfiguration(int port) throws IOException {
        Path kubeconfig = Files.writeString(scratch.resolve("webhooks.kubeconfig"), """
                apiVersion: v1
                kind: Config
                users:
                  - name: 127.0.0.1:%d
                    user: {client-certificate: %2$s/tls.crt, client-key: %2$s/tls.key}
                """.formatted(port, apiServerPair));
        return Files.writeString(scratch.resolve("admission.yaml"), """
                apiVersion: apiserver.config.k8s.io/v1
                kind: AdmissionConfiguration
                plugins:
                  - name: MutatingAdmissionWebhook
                    configuration: &webhooks
                      apiVersion: apiserver.config.k8s.io/v1
                      kind: WebhookAdmissionConfiguration
                      kubeConfigFile: %s
                  - name: ValidatingAdmissionWebhook
                    configuration: *webhooks
                """.formatted(kubeconfig));
    }
}
