package io.zonewarden.platform.certs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * How {@link SelfIssuedCertificates} are stored. Two releases share the Secret during an upgrade, so these four keys
 * keep their meaning for good, other keys are left as they are, and a Secret of another format is never written.
 */
public final class SecretFormat {
    public static final String NAME = "zonewarden-certificates";
    private static final String FORMAT = "zonewarden.io/format";
    private static final String OURS = "1";

    private SecretFormat() {}

    static ObjectNode empty(Key key) {
        ObjectNode secret =
                Json.object().put("apiVersion", "v1").put("kind", "Secret").put("type", "Opaque");
        secret.putObject("metadata")
                .put("namespace", key.namespace())
                .put("name", key.name())
                .putObject("labels")
                .put("app.kubernetes.io/name", "zonewarden");
        return secret;
    }

    static boolean isWritable(JsonNode secret) {
        return secret.path("metadata")
                .path("annotations")
                .path(FORMAT)
                .asText(OURS)
                .equals(OURS);
    }

    /** Returns the parts that are usable, and reports the others as problems. */
    static SelfIssuedCertificates read(JsonNode secret, Consumer<String> problems) {
        if (secret.path("data").isEmpty()) {
            return SelfIssuedCertificates.NOTHING;
        }
        Pem bundle = entry(secret, "ca.crt");
        return new SelfIssuedCertificates(
                usable(bundle::certificates, problems).orElse(List.of()),
                usable(() -> CertifiedKey.read(bundle, entry(secret, "ca.key")), problems)
                        .map(all -> new CertifiedKey(List.of(all.certificate()), all.key())),
                usable(() -> CertifiedKey.read(entry(secret, "tls.crt"), entry(secret, "tls.key")), problems));
    }

    static ObjectNode write(JsonNode existing, SelfIssuedCertificates state) {
        ObjectNode secret = existing.deepCopy();
        secret.withObject("/metadata/annotations").put(FORMAT, OURS);
        secret.withObjectProperty("data")
                .put("ca.crt", base64(Pem.write(state.trusted())))
                .put("ca.key", base64(Pem.write(state.authority().orElseThrow().key())))
                .put("tls.crt", base64(Pem.write(state.serving().orElseThrow().chain())))
                .put("tls.key", base64(Pem.write(state.serving().orElseThrow().key())));
        return secret;
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    private static Pem entry(JsonNode secret, String key) {
        return Pem.decode(key, Base64.getDecoder().decode(Json.text(secret.path("data"), key)));
    }

    private static <T> Optional<T> usable(Supplier<T> reader, Consumer<String> problems) {
        try {
            return Optional.of(reader.get());
        } catch (UnusableCertificateException e) {
            problems.accept(e.getMessage());
            return Optional.empty();
        }
    }
}
