package io.zonewarden.platform.kube;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** The text of a PEM file, and its name for errors. Bouncy Castle parses it, and is never registered as a provider. */
public record Pem(String name, String text) {

    /** Windows saves UTF-16, which starts with one of the two bytes that UTF-8 never uses. */
    public static Pem decode(String name, byte[] bytes) {
        boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        return new Pem(name, new String(bytes, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
    }

    public static String write(List<X509Certificate> certificates) {
        return certificates.stream().map(Pem::format).collect(Collectors.joining());
    }

    /** As PKCS#8. */
    public static String write(PrivateKey key) {
        return format(new PemObject(PEMParser.TYPE_PRIVATE_KEY, key.getEncoded()));
    }

    /** At least one, in the file's order. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (PemObject block : blocks(PEMParser.TYPE_CERTIFICATE)) {
            try {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(block.getContent())));
            } catch (CertificateException e) {
                throw unusable("holds a damaged certificate (number " + (certificates.size() + 1) + "); replace it");
            }
        }
        return List.copyOf(certificates);
    }

    public PrivateKey privateKey() {
        PemObject block = blocks(PEMParser.TYPE_PRIVATE_KEY).get(0);
        if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
            throw unusable("is encrypted; remove the passphrase with `openssl pkey`");
        }
        try (PEMParser parser = new PEMParser(new StringReader(format(block)))) {
            Object key = parser.readObject();
            return new JcaPEMKeyConverter()
                    .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
                    .getPrivateKey(key instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) key);
        } catch (IOException | RuntimeException e) {
            throw unusable("holds a damaged key, one whose curve is not named, or one that is not PKCS#1, SEC1 or"
                    + " PKCS#8; replace it");
        }
    }

    /** Never shows the text: it may be a key. */
    @Override
    public String toString() {
        return name;
    }

    /** Blocks of other types are not parsed, so a file may hold anything else beside what we need. */
    private List<PemObject> blocks(String typeSuffix) {
        String clean = text.replace("\uFEFF", "").lines().map(String::strip).collect(Collectors.joining("\n"));
        List<PemObject> blocks = new ArrayList<>();
        try (PemReader reader = new PemReader(new StringReader(clean))) {
            for (PemObject block = reader.readPemObject(); block != null; block = reader.readPemObject()) {
                blocks.add(block);
            }
        } catch (IOException | DecoderException e) {
            throw cutShort();
        }
        // The reader takes a first line that was cut short for a comment, and stops there.
        if (clean.lines().filter(line -> line.matches("-{1,4}|-----(B.*)?")).count() > blocks.size()) {
            throw cutShort();
        }
        blocks.removeIf(block -> !block.getType().endsWith(typeSuffix));
        if (blocks.isEmpty()) {
            throw unusable(
                    clean.isBlank()
                            ? "is empty; it needs a " + typeSuffix + " in PEM"
                            : "has no line -----BEGIN " + typeSuffix
                                    + "-----; it must be PEM, not DER or base64 of PEM");
        }
        return blocks;
    }

    private UnusableCertificateException cutShort() {
        return unusable("is cut short or damaged; write it again, with its line breaks");
    }

    private UnusableCertificateException unusable(String problem) {
        return new UnusableCertificateException(name + " " + problem);
    }

    private static String format(Object value) {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
