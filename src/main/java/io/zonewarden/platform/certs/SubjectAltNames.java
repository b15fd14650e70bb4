package io.zonewarden.platform.certs;

import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.InstallName;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.util.IPAddress;

/** The names in a serving certificate. */
final class SubjectAltNames {
    static final String VARIABLE = "ZONEWARDEN_CERT_HOSTS";
    private static final String LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";

    private SubjectAltNames() {}

    /** The Service's DNS names, then the variable's. */
    static List<GeneralName> wanted(String namespace, Environment environment) {
        String bare = InstallName.from(environment).value();
        String service = bare + "." + namespace;
        List<GeneralName> hosts = new ArrayList<>();
        for (String name : List.of(service + ".svc", service + ".svc.cluster.local", service, bare)) {
            hosts.add(new GeneralName(GeneralName.dNSName, name));
        }
        environment.list(VARIABLE).forEach(host -> hosts.add(parse(host)));
        return hosts.stream().distinct().toList();
    }

    static GeneralName parse(String host) {
        if (IPAddress.isValid(host)) {
            return new GeneralName(GeneralName.iPAddress, host);
        }
        String name = host.toLowerCase(Locale.ROOT);
        if (name.length() > 253 || name.matches("[0-9.]+") || !name.matches("(\\*\\.)?(" + LABEL + "\\.)*" + LABEL)) {
            throw new ConfigurationException(
                    VARIABLE, host, "use DNS names or IP addresses, with no scheme or port, separated by commas");
        }
        return new GeneralName(GeneralName.dNSName, name);
    }

    static boolean cover(X509Certificate certificate, String host) {
        if (IPAddress.isValid(host)) {
            return in(certificate).contains(new GeneralName(GeneralName.iPAddress, host));
        }
        String wildcard = host.replaceFirst("^[^.]*", "*");
        return in(certificate).stream()
                .filter(name -> name.getTagNo() == GeneralName.dNSName)
                .map(name -> name.getName().toString())
                .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
    }

    static List<GeneralName> in(X509Certificate certificate) {
        byte[] extension = certificate.getExtensionValue(Extension.subjectAlternativeName.getId());
        return extension == null
                ? List.of()
                : List.of(GeneralNames.getInstance(
                                ASN1OctetString.getInstance(extension).getOctets())
                        .getNames());
    }
}
