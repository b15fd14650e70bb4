package io.zonewarden.kube.certs;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** The text of a PEM file, and the name by which errors call it. Bouncy Castle reads it; the JDK makes the keys. */
record Pem(String name, String text) {
    private static final String CERTIFICATE = "CERTIFICATE";
    private static final String PKCS8 = "PRIVATE KEY";

    /** Windows saves UTF-16, which starts with one of the two bytes that UTF-8 never uses. */
    static Pem decode(String name, byte[] bytes) {
        boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        return new Pem(name, new String(bytes, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
    }

    static String write(List<X509Certificate> certificates) {
        StringBuilder text = new StringBuilder();
        for (X509Certificate certificate : certificates) {
            try {
                text.append(block(CERTIFICATE, certificate.getEncoded()));
            } catch (CertificateException e) {
                throw new IllegalStateException("a parsed certificate has an encoding", e);
            }
        }
        return text.toString();
    }

    static String write(PrivateKey key) {
        return block(PKCS8, key.getEncoded());
    }

    /** At least one, in the file's order. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (PemObject block : blocks(CERTIFICATE)) {
            try {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(block.getContent())));
            } catch (CertificateException e) {
                throw unusable("holds a damaged certificate (number " + (certificates.size() + 1) + "); replace it");
            }
        }
        return List.copyOf(certificates);
    }

    PrivateKey privateKey() {
        PemObject block = blocks(PKCS8).get(0);
        if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
            throw unusable("is encrypted; remove the passphrase with `openssl pkey`");
        }
        try {
            PrivateKeyInfo key = asPkcs8(block);
            return KeyFactory.getInstance(algorithm(key.getPrivateKeyAlgorithm().getAlgorithm()))
                    .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded()));
        } catch (UnusableCertificateException explained) {
            throw explained;
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw unusable("holds a damaged key, or one whose curve is not named; replace it");
        }
    }

    /** Never shows the text: it may be a key. */
    @Override
    public String toString() {
        return name;
    }

    private PrivateKeyInfo asPkcs8(PemObject block) throws IOException {
        return switch (block.getType()) {
            case PKCS8 -> PrivateKeyInfo.getInstance(block.getContent());
            case "RSA PRIVATE KEY" ->
                new PrivateKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                        RSAPrivateKey.getInstance(block.getContent()));
            case "EC PRIVATE KEY" -> {
                ECPrivateKey key = ECPrivateKey.getInstance(block.getContent());
                yield new PrivateKeyInfo(
                        new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, key.getParametersObject()), key);
            }
            default -> throw unusable("is not PKCS#1, SEC1 or PKCS#8; use an RSA or EC key in one of those");
        };
    }

    private String algorithm(ASN1ObjectIdentifier identifier) {
        if (identifier.equals(PKCSObjectIdentifiers.rsaEncryption)) {
            return "RSA";
        }
        if (identifier.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
            return "EC";
        }
        throw unusable("is neither RSA nor EC; use a key of one of those");
    }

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

    private static String block(String type, byte[] content) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return "-----BEGIN " + type + "-----\n" + body + "\n-----END " + type + "-----\n";
    }
}
