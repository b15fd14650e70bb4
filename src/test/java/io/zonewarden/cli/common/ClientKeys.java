package io.zonewarden.cli.common;

import io.zonewarden.platform.kube.Pem;
import io.zonewarden.testing.LoopbackCertificate;
import java.io.Writer;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;

/** Issues a certificate for a user or a host, and writes its key in each format that has one. */
final class ClientKeys {
    private ClientKeys() {}

    /** Writes NAME.crt, NAME.pkcs8, and NAME.pkcs1 for RSA or NAME.sec1 for EC. */
    static void issue(LoopbackCertificate authority, String algorithm, String name, Path directory) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(
                switch (algorithm) {
                    case "RSA" -> 2048;
                    case "EC" -> 256;
                    default -> 255;
                });
        KeyPair keys = generator.generateKeyPair();
        X509Certificate issuer =
                new Pem("ca", authority.certificate()).certificates().get(0);
        Object certificate = new JcaX509v3CertificateBuilder(
                        issuer,
                        BigInteger.TWO,
                        issuer.getNotBefore(),
                        issuer.getNotAfter(),
                        new X500Name("O=holders,CN=" + name),
                        keys.getPublic())
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.dNSName, name)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA")
                        .build(new Pem("ca", authority.key()).privateKey()));
        write(directory.resolve(name + ".crt"), certificate);
        Files.writeString(directory.resolve(name + ".pkcs8"), Pem.write(keys.getPrivate()));
        if (algorithm.equals("RSA")) {
            write(directory.resolve(name + ".pkcs1"), keys.getPrivate());
        } else if (algorithm.equals("EC")) {
            BigInteger secret = ECPrivateKey.getInstance(
                            PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded())
                                    .parsePrivateKey())
                    .getKey();
            byte[] named = new ECPrivateKey(256, secret, SECObjectIdentifiers.secp256r1).getEncoded();
            write(directory.resolve(name + ".sec1"), new PemObject("EC PRIVATE KEY", named));
        }
    }

    private static void write(Path file, Object value) throws Exception {
        try (Writer text = Files.newBufferedWriter(file);
                JcaPEMWriter pem = new JcaPEMWriter(text)) {
            pem.writeObject(value);
        }
    }
}
