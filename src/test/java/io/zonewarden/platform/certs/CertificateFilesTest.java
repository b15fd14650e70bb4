package io.zonewarden.platform.certs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.certs.CertificateFiles.Source;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateFilesTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final CertificateFiles files = new CertificateFiles(registry, Clock.systemUTC());
    private final ServingKeys keys = new ServingKeys();
    private final CertifiedKey first = Issuer.authority(Instant.now());
    private final CertifiedKey expired = Issuer.authority(Instant.EPOCH);

    @TempDir
    Path folder;

    @Test
    void aHalfWrittenPairKeepsTheLastGoodOne() throws IOException {
        write(first);
        serve();
        String alias = keys.chooseServerAlias("EC", null, null);
        CertifiedKey second = Issuer.authority(Instant.now().plusSeconds(60));

        Files.writeString(folder.resolve("tls.crt"), Pem.write(second.chain()));
        assertAfterReload(first, 1);
        Files.delete(folder.resolve("tls.key"));
        assertAfterReload(first, 1);
        write(expired);
        assertAfterReload(first, 1);
        write(second);
        assertAfterReload(second, 0);
        assertThat(keys.getPrivateKey(alias)).as("a handshake under way").isEqualTo(first.key());
    }

    @Test
    void anExpiredCertificateDoesNotStopTheStart() throws IOException {
        write(expired);
        serve();
        assertThat(keys.current()).contains(expired);
    }

    @Test
    void unusableFilesAtStartNameTheVariableAndTheFile() throws IOException {
        assertThatThrownBy(this::serve)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("VARIABLE", "there is no file " + folder.resolve("tls.crt"));
        Files.write(folder.resolve("tls.crt"), new byte[(1 << 20) + 1]);
        assertThatThrownBy(this::serve).hasMessageContaining("larger than 1 MiB");
    }

    @Test
    void aSettingThatWouldDoNothingIsRefused() {
        assertThatThrownBy(() -> CertificateSettings.from(new Environment(Map.of("ZONEWARDEN_CLIENT_NAMES", "a"))))
                .hasMessageContaining("set ZONEWARDEN_CLIENT_CA_FILE too");
        assertThatThrownBy(() -> CertificateSettings.from(new Environment(Map.of("ZONEWARDEN_CA_FILE", "a"))))
                .hasMessageContaining("set ZONEWARDEN_CERT_DIR too");
    }

    @Test
    void clientAuthoritiesReload() throws Exception {
        DevelopmentCa before = new DevelopmentCa(folder.resolve("before"));
        DevelopmentCa after = new DevelopmentCa(folder.resolve("after"));
        X509Certificate[] old = {Handshakes.pairIn(before.client("a", "o")).certificate()};
        X509Certificate[] renewed = {Handshakes.pairIn(after.client("a", "o")).certificate()};
        ClientTrust trust = files.trust(new Source("test", "VARIABLE", before.authorityFile()), Set.of());
        trust.checkClientTrusted(old, "EC");

        Files.write(before.authorityFile(), Files.readAllBytes(after.authorityFile()));
        files.reload();

        trust.checkClientTrusted(renewed, "EC");
        assertThatThrownBy(() -> trust.checkClientTrusted(old, "EC")).isInstanceOf(CertificateException.class);
    }

    @Test
    void theScriptRefusesABadHostAndKeepsWhatItMade() throws IOException {
        DevelopmentCa authority = new DevelopmentCa(folder.resolve("with space"));
        CertifiedKey made = Handshakes.pairIn(authority.server("a.example", "::1"));

        assertThat(SubjectAltNames.in(made.certificate()))
                .contains(SubjectAltNames.parse("a.example"), SubjectAltNames.parse("::1"));
        assertThat(authority.run("server", "a.example:443").err()).contains("leave out any scheme and port");
        assertThat(Handshakes.pairIn(authority.folder())).isEqualTo(made);
    }

    private void serve() {
        files.serve(new Source("test", "VARIABLE", folder), keys);
    }

    private void write(CertifiedKey identity) throws IOException {
        Files.writeString(folder.resolve("tls.crt"), Pem.write(identity.chain()));
        Files.writeString(folder.resolve("tls.key"), Pem.write(identity.key()));
    }

    private void assertAfterReload(CertifiedKey served, int stale) {
        files.reload();
        assertThat(keys.current()).contains(served);
        assertThat(registry.get("zonewarden.certificate.stale").gauge().value()).isEqualTo(stale);
        assertThat(registry.get("zonewarden.certificate.expiry.timestamp.seconds")
                        .gauge()
                        .value())
                .isEqualTo(served.certificate().getNotAfter().toInstant().getEpochSecond());
    }
}
