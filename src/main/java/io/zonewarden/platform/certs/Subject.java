package io.zonewarden.platform.certs;

import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Whom a client certificate names. A part is "" unless the subject has exactly one of it. */
public record Subject(String organization, String commonName) {
    public static Subject of(X509Certificate certificate) {
        X500Name name =
                X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
        return new Subject(only(name, BCStyle.O), only(name, BCStyle.CN));
    }

    private static String only(X500Name name, ASN1ObjectIdentifier type) {
        List<String> found = Arrays.stream(name.getRDNs())
                .flatMap(part -> Arrays.stream(part.getTypesAndValues()))
                .filter(attribute -> attribute.getType().equals(type))
                .map(attribute -> attribute.getValue() instanceof ASN1String text ? text.getString() : "")
                .toList();
        return found.size() == 1 ? found.get(0) : "";
    }
}
