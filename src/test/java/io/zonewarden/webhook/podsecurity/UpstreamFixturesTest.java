package io.zonewarden.webhook.podsecurity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.webhook.podsecurity.standard.ExemptChecks;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.Standard;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Kubernetes' own conformance fixtures. */
class UpstreamFixturesTest {
    @Test
    void everyVerdictAgrees() throws IOException {
        List<String> disagreements = new ArrayList<>();
        int verdicts = 0;
        for (String line : Files.readAllLines(Prerequisites.outsideData("pod-security/pods.jsonl"))) {
            JsonNode fixture = Json.parse(line);
            PodTemplate pod = PodTemplate.ofPod(fixture.path("pod"));
            for (JsonNode expected : fixture.path("expect")) {
                for (JsonNode minor : expected.path("minors")) {
                    Policy policy = new Policy(
                            Level.parse(Json.text(expected, "level")).orElseThrow(),
                            new StandardVersion(minor.asInt()));
                    List<Violation> found = Standard.violations(pod, policy, ExemptChecks.NONE);
                    if (found.isEmpty() != expected.path("allowed").booleanValue()) {
                        disagreements.add(fixture.at("/pod/metadata/name") + " at " + policy + ": " + found);
                    }
                    verdicts++;
                }
            }
        }
        assertThat(disagreements).isEmpty();
        assertThat(verdicts).isEqualTo(3_188);
    }
}
