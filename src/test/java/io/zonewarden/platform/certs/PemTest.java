package io.zonewarden.platform.certs;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PemTest {
    private final CertifiedKey identity = Issuer.authority(Instant.now());
    private final String certificate = Pem.write(identity.chain());
    private final String key = Pem.write(identity.key());

    @ParameterizedTest
    @CsvSource({
        "genrsa -traditional 2048, BEGIN RSA PRIVATE KEY, RSA",
        "genpkey -algorithm RSA, BEGIN PRIVATE KEY, RSA",
        "ecparam -name prime256v1 -genkey, BEGIN EC PARAMETERS, EC",
        "ecparam -name secp384r1 -genkey -noout, BEGIN EC PRIVATE KEY, EC",
        "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-521, BEGIN PRIVATE KEY, EC"
    })
    void readsWhatOpensslWrites(String command, String marker, String algorithm, @TempDir Path folder)
            throws Exception {
        String written = openssl(command, "");
        Path file = Files.writeString(folder.resolve("key"), written);
        String selfSigned = openssl("req -x509 -subj /CN=test -key " + file, "");

        assertThat(written).contains(marker);
        assertThat(read(selfSigned, written).key().getAlgorithm()).isEqualTo(algorithm);
    }

    @ParameterizedTest
    @CsvSource({
        "pkcs8 -topk8 -passout pass:test, is encrypted",
        "ec -aes128 -passout pass:test, is encrypted",
        "genpkey -algorithm ed25519, is neither RSA nor EC",
        "genpkey -algorithm RSA, cannot sign for the first certificate in tls.crt",
        "ecparam -name prime256v1 -genkey, cannot sign for the first certificate in tls.crt",
        "ec -param_enc explicit, holds a damaged key",
        "pkey -pubout, has no line -----BEGIN PRIVATE KEY-----"
    })
    void namesWhatIsWrongWithAKey(String command, String problem) {
        String written = openssl(command, key);
        assertThatThrownBy(() -> read(certificate, written))
                .hasMessageStartingWith("tls.key " + problem)
                .hasMessageNotContaining(written.lines().toList().get(1));
    }

    @Test
    void readsFilesAsPeopleSaveThem() {
        String both = key + certificate;
        for (byte[] saved : List.of(
                both.replace("\n", "\r\n").getBytes(UTF_8),
                ("\uFEFF" + key + "\uFEFF" + certificate).getBytes(UTF_8),
                ("\uFEFF" + both).getBytes(UTF_16LE),
                both.indent(4).getBytes(UTF_8),
                both.replace("\n", " \n").strip().getBytes(UTF_8),
                ("Bag Attributes\n  friendlyName: x\n\n" + both + "\n\n").getBytes(UTF_8))) {
            Pem file = Pem.decode("both.pem", saved);
            assertThat(CertifiedKey.read(file, file)).isEqualTo(identity);
        }
    }

    @Test
    void refusesAChainCutAnywhereButBetweenCertificates() {
        String chain = certificate + certificate;
        for (int length = 0; length < chain.length() - 1; length++) {
            Pem cut = new Pem("tls.crt", chain.substring(0, length));
            if (length != certificate.length() && length != certificate.length() - 1) {
                assertThatThrownBy(cut::certificates, "cut at %d", length)
                        .isInstanceOf(UnusableCertificateException.class)
                        .hasMessageStartingWith("tls.crt ");
            }
        }
    }

    @Test
    void namesOtherEncodings() throws Exception {
        assertThatThrownBy(Pem.decode("a", identity.certificate().getEncoded())::certificates)
                .hasMessageContaining("not DER");
        assertThatThrownBy(new Pem("a", SecretFormat.base64(certificate))::certificates)
                .hasMessageContaining("base64 of PEM");
        assertThatThrownBy(new Pem("a", certificate.replace("\n", " "))::certificates)
                .hasMessageContaining("line breaks");
    }

    private static CertifiedKey read(String certificate, String key) {
        return CertifiedKey.read(new Pem("tls.crt", certificate), new Pem("tls.key", key));
    }

    private static String openssl(String arguments, String input) {
        List<String> command = new ArrayList<>(List.of(Prerequisites.program("openssl")));
        command.addAll(List.of(arguments.split(" ")));
        return Subprocess.run(command, Map.of(), input).orThrow();
    }
}
