package io.zonewarden.platform.certs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.upgrade.ReleasedRecords;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Secret that the released build wrote. Only the first line of its private keys was kept. */
class ReleasedSecretTest {
    private final JsonNode released = ReleasedRecords.first("certificate", "Secret");

    /** Otherwise replicas of two releases would keep overwriting each other's caBundle. */
    @Test
    void itsAuthorityIsPublishedAsTheSameBytes() {
        List<String> problems = new ArrayList<>();

        SelfIssuedCertificates read = SecretFormat.read(released, problems::add);

        assertThat(Pem.write(read.trusted())).isEqualTo(text(released, "ca.crt"));
        assertThat(problems).hasSize(2).allMatch(problem -> problem.matches("(ca|tls)\\.key is cut short.*"));
        assertThat(SecretFormat.isWritable(released)).isTrue();
    }

    @Test
    void aNewSecretHasItsLayout() {
        SelfIssuedCertificates issued = SelfIssuedCertificates.NOTHING.renew(
                List.of(SubjectAltNames.parse("zonewarden")), false, Instant.now());

        JsonNode written =
                SecretFormat.write(SecretFormat.empty(new Key("zonewarden-system", SecretFormat.NAME)), issued);

        assertThat(layout(written)).isEqualTo(layout(released));
    }

    private static JsonNode layout(JsonNode secret) {
        ObjectNode layout = secret.deepCopy();
        layout.withObject("/metadata").remove(List.of("uid", "resourceVersion", "creationTimestamp"));
        secret.path("data")
                .fieldNames()
                .forEachRemaining(key -> layout.withObject("/data")
                        .put(key, text(secret, key).lines().findFirst().orElseThrow()));
        return layout;
    }

    private static String text(JsonNode secret, String key) {
        return new String(Base64.getDecoder().decode(Json.text(secret.path("data"), key)), StandardCharsets.UTF_8);
    }
}
