package io.zonewarden.platform.certs;

import io.zonewarden.platform.certs.CertificateFiles.Source;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * How the webhook listener gets its certificate, and whom it lets in.
 *
 * @param folder empty when we issue our own
 * @param authority the CAs to publish as the caBundle, along with a folder
 */
record CertificateSettings(
        Optional<Source> folder,
        Optional<Source> authority,
        Optional<Source> clientAuthority,
        Set<String> clientNames) {

    private static final String FOLDER = "ZONEWARDEN_CERT_DIR";
    private static final String AUTHORITY = "ZONEWARDEN_CA_FILE";
    private static final String CLIENT_AUTHORITY = "ZONEWARDEN_CLIENT_CA_FILE";
    private static final String CLIENT_NAMES = "ZONEWARDEN_CLIENT_NAMES";

    static CertificateSettings from(Environment environment) {
        requireTogether(environment, AUTHORITY, FOLDER);
        requireTogether(environment, CLIENT_NAMES, CLIENT_AUTHORITY);
        return new CertificateSettings(
                source(environment, "webhook", FOLDER),
                source(environment, "webhook-ca", AUTHORITY),
                source(environment, "webhook-client-ca", CLIENT_AUTHORITY),
                Set.copyOf(environment.list(CLIENT_NAMES)));
    }

    private static Optional<Source> source(Environment environment, String name, String variable) {
        return environment.text(variable).map(path -> new Source(name, variable, Path.of(path)));
    }

    private static void requireTogether(Environment environment, String variable, String needed) {
        if (environment.text(needed).isEmpty()) {
            environment.text(variable).ifPresent(value -> {
                throw new ConfigurationException(variable, value, "set " + needed + " too, or neither");
            });
        }
    }
}
